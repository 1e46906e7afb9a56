"""The support vector machine that Nanni et al. (2024) compare their networks with."""

from dataclasses import dataclass

from dnabarcode.api import ClassifierSpec, hookimpl, lazy


@dataclass(frozen=True)
class SvmOptions:
    """Cross-validation chooses what is left as None."""

    cost: float | None = None
    """LibSVM's C."""
    gamma: float | None = None
    """The RBF kernel's rate of decay, over the mean squared distance between training pictures."""

    def __post_init__(self) -> None:
        if any(value is not None and value <= 0 for value in (self.cost, self.gamma)):
            raise ValueError("cost and gamma must be above 0")


@hookimpl
def barcode_classifiers() -> list[ClassifierSpec]:
    summary = "A support vector machine on encoded barcodes"
    return [ClassifierSpec("svm", summary, lazy(f"{__name__}.classifier:Svm"), SvmOptions, uses_encoder=True)]
