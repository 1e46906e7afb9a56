from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Argument, Option

from dnabarcode.cli.groups import Hardware, Labels, Output, given_or_piped
from dnabarcode.cli.terminal import show_table
from dnabarcode.decide.call import Call, Status
from dnabarcode.errors import UsageError
from dnabarcode.read.records import Record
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
    min_confidence: Annotated[float, Option(help="Name the deepest taxon this probable.")] = Policy.min_confidence,
    novel_prior: Annotated[
        float, Option(help="The share of reads expected from species that the library lacks.")
    ] = Policy.novel_prior,
    labels: Labels,
    hardware: Hardware,
) -> None:
    """Name the species of each read, or say that the library lacks it."""
    from dnabarcode import api
    from dnabarcode.read.sequences import noting_repeats
    from dnabarcode.write.exports import FORMATS

    queries = queries or [given_or_piped(None, f"classify reads.fasta --db {db}")]
    if [*queries, db].count(Path("-")) > 1:
        raise UsageError("standard input can be read only once: name a file for the reads or for --db")
    policy = Policy(min_confidence, novel_prior)
    check_outputs([output], [*queries, db, labels.taxonomy])
    statuses: Counter[Status] = Counter()

    def counted(rows: Iterable[tuple[Record, Call]]) -> Iterator[tuple[Record, Call]]:
        for row in rows:
            statuses[row[1].status] += 1
            yield row

    with hardware.run() as run:
        trained = (
            api.load(db) if db.suffix == ".barcode" or is_container(db) else api.train(labels.read(db, run), None, run)
        )
        records = noting_repeats(chain.from_iterable(map(api.read_records, queries)), run.monitor.note)
        rows = counted(api.classify(trained, records, policy, run))
        with text_output(output) as out:
            FORMATS[format](out, trained.ranks, rows)
    total = max(statuses.total(), 1)
    show_table(
        ["status", "reads", "%"], [(each, statuses[each], 100 * statuses[each] / total) for each in get_args(Status)]
    )
