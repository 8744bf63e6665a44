"""ProPPR's files. docs/engine.md describes each."""
