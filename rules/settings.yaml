# Settings for every rule file in this folder. NAME.yaml adds to them for NAME.ppr, and flags win over both.
# docs/training.md lists all settings. Those not given here suit themselves to the edge function.
format: 1
squash: tanh
epochs: 5
