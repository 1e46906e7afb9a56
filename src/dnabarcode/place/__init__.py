"""Stage 2: the strand of each read, its nearest references, and its bases in the columns of the library."""
