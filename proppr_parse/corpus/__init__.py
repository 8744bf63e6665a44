"""Sentences and trees, their files, the public data sets, and scoring."""
