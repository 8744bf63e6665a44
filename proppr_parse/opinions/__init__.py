"""Aspects, opinions and their polarity, found by learned rules over finished trees."""
