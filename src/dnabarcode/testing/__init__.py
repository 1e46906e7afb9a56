"""For the tests of plugins: conformance checks, and simulated barcodes to run them on."""

from dnabarcode.testing.conformance import check_classifier, check_encoder, check_model
from dnabarcode.testing.simulation import mutated, simulate

__all__ = ["check_classifier", "check_encoder", "check_model", "mutated", "simulate"]
