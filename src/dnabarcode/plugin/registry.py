"""The installed plugins."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

import pluggy

from dnabarcode import hookspecs
from dnabarcode.errors import BarcodeError, UsageError

KINDS = ("encoder", "model", "classifier", "command")


@dataclass(frozen=True)
class Offer:
    """One thing that a plugin offers: a spec, or the function of a command."""

    item: Any
    plugin: str
    version: str


class Registry:
    """What the plugins offer, by kind and name. A plugin that fails to load goes into `failures`."""

    def __init__(self) -> None:
        self.offers: dict[str, dict[str, Offer]] = {kind: {} for kind in KINDS}
        self.failures: dict[str, str] = {}
        for entry in sorted(entry_points(group="dnabarcode"), key=lambda entry: entry.value):
            self.add(entry.value, entry.dist.version if entry.dist else "", entry.load)

    def add(self, plugin: str, version: str, load: Callable[[], object]) -> None:
        try:
            offered = _ask(load())
        except Exception as error:  # Whatever is wrong with one plugin, the others go on.
            self.failures[plugin] = f"{type(error).__name__}: {error}"
            return
        for kind, name, item in offered:
            if rival := self.offers[kind].get(name):
                raise BarcodeError(f"{rival.plugin} and {plugin} both offer the {kind} '{name}': uninstall one")
            self.offers[kind][name] = Offer(item, plugin, version)

    def find(self, kind: str, name: str) -> Offer:
        if name not in self.offers[kind]:
            raise UsageError(f"no {kind} is called '{name}'; choose from {', '.join(self.offers[kind])}")
        return self.offers[kind][name]


def _ask(module: object) -> list[tuple[str, str, Any]]:
    """Each plugin has a manager to itself, so that a failure or a clash can be laid at its door."""
    manager = pluggy.PluginManager("dnabarcode")
    manager.add_hookspecs(hookspecs)
    manager.register(module)
    manager.check_pending()
    return [
        (kind, item.__name__.replace("_", "-") if kind == "command" else item.name, item)
        for kind in KINDS
        for items in getattr(manager.hook, f"barcode_{kind}s")()
        for item in items
    ]
