"""Stage 4: allow for taxa that the library lacks, and name the deepest one that reaches the cut-off."""
