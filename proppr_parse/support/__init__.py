"""What any program needs: errors, files, caches, archives, optional extras, threads and kernels."""
