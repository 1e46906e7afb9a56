"""The ranks that a library can have."""

RANKS = (
    *("domain", "supergroup", "kingdom", "division", "subdivision", "phylum", "class", "order"),
    *("family", "subfamily", "tribe", "genus", "species"),
)
"""Highest first. Supergroup, division and subdivision are PR2's."""
LINNAEAN = ("kingdom", "phylum", "class", "order", "family", "genus", "species")
LETTERS = {rank: rank[0] for rank in ("domain", *LINNAEAN)}
"""The ranks that SINTAX and QIIME 2 write as one letter."""
