"""The typed options of a plugin, from `--set` or from a trained file."""

import math
from collections.abc import Mapping
from dataclasses import fields
from types import NoneType
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin, get_type_hints

from dnabarcode.errors import UsageError
from dnabarcode.plugin.specs import Spec

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def build_options(spec: Spec[Any], given: Mapping[str, Any]) -> Any:
    """An instance of the spec's options. Text is parsed; other values pass as they are."""
    names = [field.name for field in fields(spec.options)]
    hints = get_type_hints(spec.options)
    values = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in names:
            raise UsageError(f"{spec.name} has no option '{key}'; it has {', '.join(names) or 'none'}")
        try:
            values[name] = _parse(hints[name], value) if isinstance(value, str) else value
        except ValueError as error:
            raise UsageError(f"{spec.name}.{key}={value}: {error}") from None
    try:
        return spec.options(**values)
    except ValueError as error:
        raise UsageError(f"{spec.name}: {error}") from None


def _parse(hint: Any, text: str) -> Any:
    if isinstance(hint, TypeAliasType):
        return _parse(hint.__value__, text)
    if get_origin(hint) is Union:
        return _parse(next(option for option in get_args(hint) if option is not NoneType), text)
    if hint is bool or get_origin(hint) is Literal:
        choices = _TRUTHS if hint is bool else {str(choice).lower(): choice for choice in get_args(hint)}
        if text.lower() not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}")
        return choices[text.lower()]
    if hint is str:
        return text
    try:
        if math.isfinite(number := hint(text)):
            return number
    except ValueError:
        pass
    raise ValueError("expected a whole number" if hint is int else "expected a number")
