"""Sentences, tokens and arcs: decoding, scoring and drawing them."""
