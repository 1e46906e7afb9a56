"""The default classifier: species by their nearest references."""

from dnabarcode.api import ClassifierSpec, hookimpl, lazy


@hookimpl
def barcode_classifiers() -> list[ClassifierSpec]:
    summary = "Nearest references, weighed by a model fitted on the library; any marker, any size"
    return [ClassifierSpec("nearest", summary, lazy("dnabarcode_nearest.classifier:Nearest"))]
