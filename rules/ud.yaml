# Settings for ud.ppr, on top of settings.yaml. docs/neural.md describes those of the scorer.
treebank: ud
tags: upos
projective: yes
# The scorer and the word cuts are those of the shipped model, unless --encoder trains new ones.
scorer: ud
encoder_layers: 8
encoder_rate: 0
squash: exp
epochs: 3
rate: 0.02
damping: 4
