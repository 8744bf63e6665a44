"""What rules are worth: comparison, ablation, coverage and cross-validation."""
