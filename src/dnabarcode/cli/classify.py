from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Argument, Option

from dnabarcode.cli.groups import Hardware, Labels, Output, given_or_piped
from dnabarcode.cli.reporting import Report
from dnabarcode.cli.terminal import show_table
from dnabarcode.decide.call import Status
from dnabarcode.errors import UsageError
from dnabarcode.settings import Policy
from dnabarcode.write.container import is_container
from dnabarcode.write.files import check_outputs, text_output

Format = Literal["tsv", "qiime2", "sintax", "dada2", "krona"]


def classify(
    queries: Annotated[list[Path] | None, Argument(help="Reads; - or a pipe is standard input.")] = None,
    *,
    db: Annotated[Path, Option(help="A trained file, or a reference to train on the spot.")],
    output: Output = None,
    format: Annotated[Format, Option(help="The result table, or an export for another tool.")] = "tsv",
    report: Report,
    min_confidence: Annotated[float, Option(help="Name the deepest taxon this probable.")] = Policy.min_confidence,
    novel_prior: Annotated[
        float, Option(help="The share of reads expected from species that the library lacks.")
    ] = Policy.novel_prior,
    labels: Labels,
    hardware: Hardware,
) -> None:
    """Name the species of each read, or say that the library lacks it."""
    from dnabarcode import api
    from dnabarcode.cli.queries import check_readable, watched_reads
    from dnabarcode.read.source import name_of
    from dnabarcode.write.exports import FORMATS
    from dnabarcode.write.tally import Tally

    queries = queries or [given_or_piped(None, f"classify reads.fasta --db {db}")]
    if [*queries, db].count(Path("-")) > 1:
        raise UsageError("standard input can be read only once: name a file for the reads or for --db")
    if output and output.suffix == ".qza":
        raise UsageError("barcode writes no .qza: give --format qiime2 -o taxonomy.tsv to `qiime tools import`")
    policy = Policy(min_confidence, novel_prior)
    inputs = [*queries, db, labels.taxonomy]
    check_outputs([output, report.path], inputs)
    check_readable(queries)
    tally = Tally(detailed=bool(report.path))
    with hardware.run() as run:
        if db.suffix == ".barcode" or is_container(db):
            trained = api.load(db)
            if unused := ", ".join(f"--{name.replace('_', '-')}" for name, value in vars(labels).items() if value):
                run.monitor.note(f"{db} is already trained, and keeps its labels. Train again to use {unused}.")
        else:
            trained = api.train(labels.read(db, run), None, run)
        with text_output(output) as out, watched_reads(queries, out, run.monitor) as records:
            FORMATS[format](out, trained.ranks, tally.counting(api.classify(trained, records, policy, run)))

    counts = {"reads": tally.reads}
    if tally.reads != tally.sequences:
        counts = {"sequences": tally.sequences, **counts}
    total = max(tally.reads.total(), 1)
    rows = [(each, *(n[each] for n in counts.values()), 100 * tally.reads[each] / total) for each in get_args(Status)]
    show_table(["status", *counts, "% of reads"], rows)
    if report.path:
        from dnabarcode.write.report.sample import sample_page

        report.write(sample_page(tally, trained, policy, [name_of(path) for path in queries]), inputs)
