"""Rule text to a checked program and its bytecode. Nothing here loads Numba."""
