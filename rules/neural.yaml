# Settings for neural.ppr. docs/neural.md describes them.
encoder: google-bert/bert-base-chinese
squash: exp
