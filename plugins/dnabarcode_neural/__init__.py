"""The networks of Nanni et al. (2024), and the classifier that trains ensembles of any network."""

from dataclasses import dataclass

from dnabarcode.api import ClassifierSpec, ModelSpec, hookimpl, lazy


def _check(name: str, value: int | None, most: int) -> None:
    if value is not None and not 1 <= value <= most:
        raise ValueError(f"{name} must be from 1 to {most}")


@dataclass(frozen=True)
class Cnn1Options:
    hidden: int | None = None
    """Hidden units: the paper's 8 under its recipe, and otherwise more for more species."""

    def __post_init__(self) -> None:
        _check("hidden", self.hidden, 1024)


@dataclass(frozen=True)
class Cnn2Options:
    reduce: int | None = None
    """Divides the 1024 hidden units: 1 under the paper's recipe, and otherwise more for fewer species."""

    def __post_init__(self) -> None:
        _check("reduce", self.reduce, 256)


@dataclass(frozen=True)
class AttOptions:
    tokens: int = 1
    """The stretches of the barcode that attend to each other. The paper has one."""

    def __post_init__(self) -> None:
        _check("tokens", self.tokens, 64)


@hookimpl
def barcode_models() -> list[ModelSpec]:
    return [
        ModelSpec("cnn1", "One convolution and a narrow dense layer", lazy(f"{__name__}.models:Cnn1"), Cnn1Options),
        ModelSpec("cnn2", "Two convolutions and three dense layers", lazy(f"{__name__}.models:Cnn2"), Cnn2Options),
        ModelSpec("att", "Self-attention and a bidirectional LSTM", lazy(f"{__name__}.models:Att"), AttOptions),
    ]


@hookimpl
def barcode_classifiers() -> list[ClassifierSpec]:
    return [
        ClassifierSpec(
            "ensemble",
            "Neural networks on encoded barcodes, fused by the sum rule",
            lazy(f"{__name__}.ensemble:Ensemble"),
            uses_encoder=True,
            uses_models=True,
        )
    ]
