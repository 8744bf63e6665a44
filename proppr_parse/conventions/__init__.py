"""The Chinese UD treebanks in one convention, that of GSDSimp."""

from proppr_parse.conventions.treebanks import TREEBANKS, converted, harmonise, train_and_dev

__all__ = ["TREEBANKS", "converted", "harmonise", "train_and_dev"]
