"""The hooks of a plugin: a module named by an entry point in the group `dnabarcode`."""

from collections.abc import Callable, Iterable

import pluggy

from dnabarcode.plugin.specs import ClassifierSpec, EncoderSpec, ModelSpec

hookspec = pluggy.HookspecMarker("dnabarcode")
hookimpl = pluggy.HookimplMarker("dnabarcode")


@hookspec
def barcode_encoders() -> Iterable[EncoderSpec]:
    """Offer encoders for `--encoder`."""
    return ()


@hookspec
def barcode_models() -> Iterable[ModelSpec]:
    """Offer networks for `--model`."""
    return ()


@hookspec
def barcode_classifiers() -> Iterable[ClassifierSpec]:
    """Offer classifiers for `--classifier`."""
    return ()


@hookspec
def barcode_commands() -> Iterable[Callable[..., None]]:
    """Offer subcommands: functions with typer's annotations, each named as its command."""
    return ()
