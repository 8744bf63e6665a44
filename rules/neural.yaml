# Settings for neural.ppr. docs/neural.md describes those of the encoder.
encoder: google-bert/bert-base-chinese
# Under exp, a weight on a logarithm is a power of the probability.
squash: exp
epochs: 3
rate: 0.05
damping: 4
