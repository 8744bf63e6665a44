"""A small scorer that a teacher has taught, and that runs without PyTorch."""
