"""The rule author's workbench: explanations, measurements, pictures and the local page."""
