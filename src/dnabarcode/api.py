"""The Python API, and all that a plugin may import.

Names are imported on first use, so that `barcode --help` pays for none of the heavy ones.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dnabarcode.arrays import Array, Arrays, Bases, nest, unnest
from dnabarcode.decide.call import Call
from dnabarcode.errors import BarcodeError, UsageError
from dnabarcode.hookspecs import hookimpl
from dnabarcode.kernels import float_kernel, kernel
from dnabarcode.place.reads import Hits, Reads
from dnabarcode.plugin.contracts import (
    Classifier,
    Encoder,
    Model,
    NetworkShape,
    Scorer,
    SiteEncoder,
    State,
    TrainingSet,
)
from dnabarcode.plugin.specs import ClassifierSpec, EncoderSpec, ModelSpec, lazy
from dnabarcode.read.records import Lineage, Record, Reference
from dnabarcode.run.monitor import Monitor
from dnabarcode.run.run import Run
from dnabarcode.score.scores import Scores
from dnabarcode.sequences import GAP, LETTERS, MISSING, Sequences, coded
from dnabarcode.settings import Settings
from dnabarcode.taxonomy import Taxonomy
from dnabarcode.write.files import check_outputs, text_output
from dnabarcode.write.table import write_rows
