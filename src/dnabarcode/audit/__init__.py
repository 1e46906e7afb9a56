"""What a reference library can and cannot do, found by placing each of its sequences among the others."""

DEFAULT_WINDOW = 150
"""The length of a mini-barcode, in bases: what survives in old specimens and in environmental DNA."""
