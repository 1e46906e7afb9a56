"""An example plugin. This module is imported by every `barcode` command, so it only describes what is on offer."""

from dataclasses import dataclass

from dnabarcode.api import ClassifierSpec, EncoderSpec, ModelSpec, hookimpl, lazy


@dataclass(frozen=True)
class PerceptronOptions:
    hidden: int = 64


@dataclass(frozen=True)
class CentroidOptions:
    sharpness: float = 20.0


@hookimpl
def barcode_encoders() -> list[EncoderSpec]:
    return [EncoderSpec("chemistry", "Three chemical traits of each base", lazy("barcode_centroid.encoder:Chemistry"))]


@hookimpl
def barcode_models() -> list[ModelSpec]:
    return [ModelSpec("mlp", "One hidden layer", lazy("barcode_centroid.model:Perceptron"), PerceptronOptions)]


@hookimpl
def barcode_classifiers() -> list[ClassifierSpec]:
    load = lazy("barcode_centroid.classifier:Centroid")
    return [ClassifierSpec("centroid", "The nearest mean picture", load, CentroidOptions, uses_encoder=True)]
