from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dnabarcode.cli.groups import Assignments, Machine, given_or_piped, parse_assignments
from dnabarcode.errors import UsageError
from dnabarcode.settings import Settings
from dnabarcode.write.files import check_outputs


def encode(
    sequences: Annotated[Path | None, Argument(help="Sequences; - or a pipe is standard input.")] = None,
    *,
    encoder: Annotated[str, Option(help="The encoder; `barcode plugins` lists them.")],
    output: Annotated[
        Path, Option("--output", "-o", help="A .npz of `ids` and `encoded`, or a new folder for pictures.")
    ],
    member: Annotated[int, Option(min=1, help="Encode as this member of an ensemble sees it.")] = 1,
    assignments: Assignments = None,
) -> None:
    """Turn sequences into the arrays or pictures that networks see."""
    from dnabarcode import api
    from dnabarcode.place.unlabelled import placed_together
    from dnabarcode.write.pictures import check_folder, pictures, write_arrays, write_pictures

    sequences = given_or_piped(sequences, f"encode reads.fasta --encoder {encoder} -o {output}")
    as_arrays = output.suffix.lower() == ".npz"
    if as_arrays:
        check_outputs([output], [sequences])
    else:
        check_folder(output)
    with Machine().run() as run:
        options = parse_assignments(assignments)
        chosen = replace(run, settings=Settings(options=options)).encoder(encoder)
        if others := options.keys() - {encoder}:
            raise UsageError(f"--set names '{min(others)}', but the encoder is {encoder}")
        records = list(api.read_records(sequences))
        reads = placed_together(records, str(sequences), run, columns=chosen.needs_columns)
        with run.monitor.progress("Encoding", len(reads)) as advance:
            write = write_arrays if as_arrays else write_pictures
            write(output, [record.id for record in records], pictures(chosen, reads, member - 1, advance))
        run.monitor.note(f"Encoded {len(records):,} sequences: {output}")
