from collections import Counter
from typing import Annotated

from typer import Option

from dnabarcode.audit import DEFAULT_WINDOW
from dnabarcode.audit.findings import Finding
from dnabarcode.cli.groups import Data, Labels, Machine, Output, given_or_piped
from dnabarcode.cli.reporting import Report
from dnabarcode.cli.terminal import show_table
from dnabarcode.write.files import check_outputs, text_output
from dnabarcode.write.table import write_rows

COUNTED = {
    "mislabel": "probable mislabels",
    "shared_barcode": "species that share a barcode",
    "no_gap": "species with no barcode gap",
    "single_sequence": "species with one sequence",
    "interim_name": "specimens with an interim name",
    "conflicting_lineage": "conflicting lineages",
    "reversed": "reversed sequences",
    "off_marker": "off-marker sequences",
}


def audit(
    reference: Data = None,
    *,
    output: Output = None,
    report: Report,
    window: Annotated[int, Option(min=1, help="The length of the mini-barcode to look for.")] = DEFAULT_WINDOW,
    labels: Labels,
    machine: Machine,
) -> None:
    """Find a library's mislabels, shared barcodes and other faults, and the accuracy to expect of it."""
    from dnabarcode import api

    reference = given_or_piped(reference, "audit reference.fasta --report audit.html")
    inputs = [reference, labels.taxonomy]
    check_outputs([output, report.path], inputs)
    with machine.run() as run:
        found = api.audit(labels.read(reference, run), window, run)
    with text_output(output) as out:
        write_rows(out, Finding._fields, found.findings)

    counts = Counter[str](each.finding for each in found.findings)
    show_table(["found", "count"], [(title, counts[kind]) for kind, title in COUNTED.items()], apart=True)
    show_table(
        ["left out in turn", "specimens", "% right", "% unnamed", "% wrong"],
        [(each.rank, each.tested, each.right, each.unnamed, each.wrong) for each in found.accuracy[-3:] if each.tested],
        apart=True,
    )
    run.monitor.note(f"Mini-barcode: {found.of('mini_barcode')[0].evidence}.")
    if report.path:
        from dnabarcode.write.report.library import audit_page

        report.write(audit_page(found), inputs)
