"""Thin commands over the library. Heavy imports stay inside the commands, so help is quick."""
