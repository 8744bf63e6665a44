# Settings for recursive.ppr, on top of settings.yaml.
epochs: 4
folds: 3
# A lower value gives the second pass more heads to choose from, and takes longer.
shortlist: 0.012
# An analogy is five choices deep, so push must follow far less mass than it does by default.
epsilon: 1e-6
