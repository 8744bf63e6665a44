"""A dependency parser for Chinese Weibo text, programmed in first-order rules."""

__version__ = "0.1.0"
