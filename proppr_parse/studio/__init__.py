"""The local page on which rules are edited and trees corrected."""
