"""Sentences to facts, scores to trees, training, and the model file."""
