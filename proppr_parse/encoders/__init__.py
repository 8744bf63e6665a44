"""Pretrained encoders: download, device, subwords and batches. An optional extra."""
