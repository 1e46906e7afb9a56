"""What the commands of plugins share with the core's. Plugins reach it as `dnabarcode.api.cli`."""

from dnabarcode.cli.groups import Data, Hardware, Json, Labels, Machine, Output, Seed, Testing, given_or_piped
from dnabarcode.cli.reporting import Report
from dnabarcode.cli.terminal import show_table

__all__ = [
    "Data",
    "Hardware",
    "Json",
    "Labels",
    "Machine",
    "Output",
    "Report",
    "Seed",
    "Testing",
    "given_or_piped",
    "show_table",
]
