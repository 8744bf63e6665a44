"""Pretrained encoders: download, device, subwords and batches. An optional extra."""

from proppr_parse.support import extras


def require_extra() -> None:
    extras.require_extra("neural", "an encoder", "torch", "transformers")
