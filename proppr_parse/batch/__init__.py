"""Runs a job over a whole corpus: in order, in constant memory, on many cores or machines."""

SHARD_SIZE = 10_000
