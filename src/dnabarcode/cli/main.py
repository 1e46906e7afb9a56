"""The subcommands, and the one place where a failure becomes a message and an exit status."""

from collections.abc import Sequence
from typing import Annotated

import typer

from dnabarcode import __version__
from dnabarcode.cli.audit import audit
from dnabarcode.cli.classify import classify
from dnabarcode.cli.encode import encode
from dnabarcode.cli.evaluate import evaluate
from dnabarcode.cli.groups import with_groups
from dnabarcode.cli.info import info
from dnabarcode.cli.plugins import plugins
from dnabarcode.cli.terminal import Terminal
from dnabarcode.cli.train import train
from dnabarcode.errors import BarcodeError
from dnabarcode.plugin.registry import Registry

COMMANDS = (train, classify, evaluate, audit, encode, info, plugins)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"barcode {__version__}")
        raise typer.Exit


def _barcode(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback on failure.")] = False,
) -> None:
    """Which species a DNA barcode comes from, how sure that is, and which sites show it."""


def application() -> typer.Typer:
    app = typer.Typer(
        name="barcode",
        callback=_barcode,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    registry = Registry()
    for command in COMMANDS:
        app.command()(with_groups(command))
        if rival := registry.offers["command"].get(command.__name__):
            raise BarcodeError(f"dnabarcode and {rival.plugin} both offer the command '{command.__name__}'")
    for name, offer in registry.offers["command"].items():
        app.command(name)(with_groups(offer.item))
    for plugin, failure in registry.failures.items():
        Terminal().note(f"barcode: the plugin {plugin} failed to load: {failure}")
    return app


def execute(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        application()([word for word in arguments if word != "--debug"], prog_name="barcode", obj=arguments)
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else 1
    except Exception as error:
        if "--debug" in arguments:
            raise
        Terminal().note(f"barcode: {_explain(error)}")
        return error.exit_status if isinstance(error, BarcodeError) else 1
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, BarcodeError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory: use fewer --threads, or a machine with more"
    return f"unexpected {type(error).__name__}: {error} (--debug shows where)"
