from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from dnabarcode.cli.groups import Data, Hardware, Labels, Training, given_or_piped
from dnabarcode.errors import UsageError
from dnabarcode.run.checkpoints import Checkpoints
from dnabarcode.write.files import check_outputs


def train(
    reference: Data = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="By default, the reference's name + .barcode.")
    ] = None,
    *,
    labels: Labels,
    training: Training,
    hardware: Hardware,
) -> None:
    """Learn a reference library, and save it as one trained file."""
    from dnabarcode import api

    reference = given_or_piped(reference, "train reference.fasta")
    output = output or Path(f"{_stem(reference)}.barcode")
    if str(output) == "-":
        raise UsageError("a trained file cannot go to standard output: give -o a name")
    check_outputs([output], [reference, labels.taxonomy])
    settings = training.settings
    checkpoints = Checkpoints(output.with_name(f"{output.name}.parts"))
    with hardware.run() as run:
        trained = api.train(labels.read(reference, run), settings, replace(run, checkpoints=checkpoints))
        api.save(trained, output)
        checkpoints.clear()
        size = f" ({output.stat().st_size / 1e6:,.1f} MB)" if output.is_file() else ""
        run.monitor.note(f"Trained {' + '.join(trained.settings.classifiers)}: {output}{size}")


def _stem(path: Path) -> str:
    if str(path) == "-":
        return "reference"
    return (path.with_suffix("") if path.suffix in (".gz", ".bz2", ".xz", ".zst") else path).stem
