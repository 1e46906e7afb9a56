"""Species from DNA barcodes. The Python API, for programs and plugins alike, is `dnabarcode.api`."""

__version__ = "0.1.0"
