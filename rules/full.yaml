# Settings for full.ppr, on top of settings.yaml.
epochs: 4
folds: 3
# A lower value gives the second pass more heads to choose from, and takes longer.
shortlist: 0.012
parse_shortlist: 0.04
