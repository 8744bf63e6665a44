"""An arc scorer over a pretrained encoder, whose output the rules read as facts. An optional extra."""
