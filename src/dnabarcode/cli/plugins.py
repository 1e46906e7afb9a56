import inspect
import sys
from dataclasses import fields

from dnabarcode.cli.terminal import show_table
from dnabarcode.plugin.registry import Offer, Registry


def plugins() -> None:
    """List the encoders, models, classifiers and commands that are installed."""
    rows = [
        (kind, name, *_described(kind, offer), f"{offer.plugin} {offer.version}")
        for kind, offers in Registry().offers.items()
        for name, offer in offers.items()
    ]
    show_table(["kind", "name", "summary", "options", "from"], rows, sys.stdout)


def _described(kind: str, offer: Offer) -> tuple[str, str]:
    if kind == "command":
        return (inspect.getdoc(offer.item) or "").partition("\n")[0], ""
    options = offer.item.options()
    values = {field.name: getattr(options, field.name) for field in fields(options)}
    return offer.item.summary, " ".join(name if value is None else f"{name}={value}" for name, value in values.items())
