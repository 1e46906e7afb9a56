"""Cheap descriptions of what a plugin offers. Heavy imports wait inside `load`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dnabarcode.plugin.contracts import Classifier, Encoder, Model


@dataclass(frozen=True)
class NoOptions:
    """The options of a plugin that has none."""


@dataclass(frozen=True)
class Spec[T]:
    name: str
    summary: str
    load: Callable[[], type[T]]
    options: type = NoOptions
    """A dataclass whose fields have defaults and are `bool`, `int`, `float`, `str` or a `Literal`, or `None` too.

    `--set NAME.FIELD=VALUE` sets them. Its `__post_init__` may raise `ValueError`.
    """


@dataclass(frozen=True)
class EncoderSpec(Spec[Encoder]):
    pass


@dataclass(frozen=True)
class ModelSpec(Spec[Model]):
    pass


@dataclass(frozen=True)
class ClassifierSpec(Spec[Classifier]):
    uses_encoder: bool = False
    """Whether it reads `--encoder`."""
    uses_models: bool = False
    """Whether it trains the networks that `--model` names; that option then implies this classifier."""


def lazy(name: str) -> Callable[[], Any]:
    """A `load` that imports `package.module:Class`."""
    return lambda: pkgutil.resolve_name(name)
