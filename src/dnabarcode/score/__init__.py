"""Stage 3: species probabilities from the classifiers, given that the species is in the library."""
