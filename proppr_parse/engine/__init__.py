"""The ProPPR engine."""
