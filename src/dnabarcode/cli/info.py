import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from dnabarcode.cli.terminal import show_table


def info(file: Annotated[Path, Argument(help="A trained file.")]) -> None:
    """Say what a trained file holds, and how it was made."""
    from dnabarcode.trained import FORMAT, load

    trained = load(file)
    library, settings, provenance = trained.library, trained.settings, trained.provenance
    rows: list[tuple[str, object]] = [
        ("format", FORMAT),
        ("made by", f"barcode {provenance['version']}"),
        ("reference", provenance["reference"]),
        ("checksum", provenance["checksum"]),
        ("references", int(library.copies.sum())),
        ("haplotypes", len(library.haplotypes)),
        ("ranks", ", ".join(trained.ranks)),
        (trained.ranks[-1], library.taxonomy.species),
        ("columns", library.columns.width if library.columns else "none needed"),
        ("seed", str(settings.seed)),
    ]
    if settings.models:
        rows += [("models", ", ".join(settings.models)), ("recipe", settings.recipe)]
    rows += [(name, value) for name in ("members", "epochs") if (value := getattr(settings, name))]
    for plugin in provenance["plugins"]:
        given = settings.options[plugin["name"]].items()
        options = "".join(f", {key}={value}" for key, value in given if value is not None)
        rows.append((plugin["kind"], f"{plugin['name']} ({plugin['package']} {plugin['version']}){options}"))
    show_table(["", ""], rows, sys.stdout)
