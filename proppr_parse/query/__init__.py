"""Rules over finished trees: their facts, and the search for every match of some goals."""
