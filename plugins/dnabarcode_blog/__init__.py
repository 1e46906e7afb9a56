"""BLOG (Bertolazzi, Felici and Weitschek 2009): logic rules for each species; and molecular diagnoses."""

from collections.abc import Callable

from dnabarcode.api import ClassifierSpec, hookimpl, lazy
from dnabarcode_blog.options import Options


@hookimpl
def barcode_classifiers() -> list[ClassifierSpec]:
    summary = "A logic formula over a few sites for each species (BLOG); `barcode rules` prints them"
    return [ClassifierSpec("blog", summary, lazy("dnabarcode_blog.classifier:Blog"), Options)]


@hookimpl
def barcode_commands() -> list[Callable[..., None]]:
    from dnabarcode_blog.commands import diagnose, rules

    return [rules, diagnose]
