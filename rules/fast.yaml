# Settings for fast.ppr, on top of settings.yaml. With so few goals in a body, only exp learns well.
squash: exp
epochs: 4
