"""Stage 1: any supported file becomes records, with lineages if it is labelled."""
