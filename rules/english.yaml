# Settings for english.ppr, on top of settings.yaml.
treebank: tweebank-v2
tags: upos
squash: exp
epochs: 4
