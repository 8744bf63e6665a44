# Settings for ud-plain.ppr, on top of settings.yaml.
treebank: ud
tags: upos
projective: yes
squash: exp
epochs: 3
folds: 2
