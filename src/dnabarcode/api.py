"""The Python API, and all that a plugin may import.

The heavier names are imported on first use, so that `barcode --help` pays for none of them.
"""

import pkgutil
from typing import TYPE_CHECKING

from dnabarcode.arrays import Array, Arrays, Bases, batched_rows, nest, unnest
from dnabarcode.decide.call import Call
from dnabarcode.errors import BarcodeError, UsageError
from dnabarcode.evaluation.metrics import Metrics, by_species, confusions, measure
from dnabarcode.evaluation.protocol import Protocol
from dnabarcode.hookspecs import hookimpl
from dnabarcode.kernels import float_kernel, kernel
from dnabarcode.place.reads import FAR, Contrast, Hits, Reads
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
from dnabarcode.score.logit import Term, fit_choice, logits, softmax
from dnabarcode.score.scores import Scores
from dnabarcode.sequences import GAP, LETTERS, MISSING, Sequences, coded
from dnabarcode.settings import Policy, Settings
from dnabarcode.taxonomy import Taxonomy
from dnabarcode.write.files import check_outputs, text_output
from dnabarcode.write.table import write_rows

if TYPE_CHECKING:
    from dnabarcode.audit.inspection import Audit, audit
    from dnabarcode.classification import classify
    from dnabarcode.cli import shared as cli
    from dnabarcode.evaluation.trials import Evaluation, Spread, evaluate
    from dnabarcode.place.library import Library, Placement
    from dnabarcode.read.reference import read_reference
    from dnabarcode.read.sequences import read_records
    from dnabarcode.trained import Trained, load, save
    from dnabarcode.training import train
    from dnabarcode.write import report
else:
    _LAZY = {
        "Audit": "audit.inspection:Audit",
        "audit": "audit.inspection:audit",
        "classify": "classification:classify",
        "cli": "cli.shared",
        "evaluate": "evaluation.trials:evaluate",
        "Evaluation": "evaluation.trials:Evaluation",
        "Spread": "evaluation.trials:Spread",
        "Library": "place.library:Library",
        "Placement": "place.library:Placement",
        "read_reference": "read.reference:read_reference",
        "read_records": "read.sequences:read_records",
        "report": "write.report",
        "Trained": "trained:Trained",
        "load": "trained:load",
        "save": "trained:save",
        "train": "training:train",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"dnabarcode.api has no {name!r}")
        return pkgutil.resolve_name(f"dnabarcode.{_LAZY[name]}")


__all__ = [
    "FAR",
    "GAP",
    "LETTERS",
    "MISSING",
    "Array",
    "Arrays",
    "Audit",
    "BarcodeError",
    "Bases",
    "Call",
    "Classifier",
    "ClassifierSpec",
    "Contrast",
    "Encoder",
    "EncoderSpec",
    "Evaluation",
    "Hits",
    "Library",
    "Lineage",
    "Metrics",
    "Model",
    "ModelSpec",
    "Monitor",
    "NetworkShape",
    "Placement",
    "Policy",
    "Protocol",
    "Reads",
    "Record",
    "Reference",
    "Run",
    "Scorer",
    "Scores",
    "Sequences",
    "Settings",
    "SiteEncoder",
    "Spread",
    "State",
    "Taxonomy",
    "Term",
    "Trained",
    "TrainingSet",
    "UsageError",
    "audit",
    "batched_rows",
    "by_species",
    "check_outputs",
    "classify",
    "cli",
    "coded",
    "confusions",
    "evaluate",
    "fit_choice",
    "float_kernel",
    "hookimpl",
    "kernel",
    "lazy",
    "load",
    "logits",
    "measure",
    "nest",
    "read_records",
    "read_reference",
    "report",
    "save",
    "softmax",
    "text_output",
    "train",
    "unnest",
    "write_rows",
]
