import json
import sys

from dnabarcode.cli.groups import Data, Hardware, Json, Labels, Testing, Training, given_or_piped
from dnabarcode.cli.reporting import Report
from dnabarcode.cli.terminal import show_table
from dnabarcode.evaluation.metrics import confusions, hardest_first
from dnabarcode.write.files import check_outputs, text_output

SHOWN = 10


def evaluate(
    data: Data = None,
    *,
    testing: Testing,
    labels: Labels,
    training: Training,
    json_path: Json = None,
    report: Report,
    hardware: Hardware,
) -> None:
    """Measure a way of training on held-out specimens; by default with 5 folds."""
    from dnabarcode import api
    from dnabarcode.write.report.scorecard import evaluation_page, figure_rows

    data = given_or_piped(data, "evaluate reference.fasta --folds 5")
    inputs = [data, testing.test, labels.taxonomy]
    check_outputs([json_path, report.path], inputs)
    settings = training.settings
    with hardware.run() as run:
        reference = labels.read(data, run)
        evaluation = api.evaluate(reference, settings, testing.protocol(labels, run), run)
    figures = evaluation.as_json()
    if json_path:
        with text_output(json_path) as out:
            print(json.dumps(figures, indent=2, ensure_ascii=False), file=out)

    out = sys.stderr if str(json_path) == "-" else sys.stdout
    print(
        f"{' + '.join(evaluation.classifiers)}, {evaluation.protocol}: {figures['tested']:,} {evaluation.tested}",
        file=out,
    )
    print(f"{figures['left_out']:,} left out, their species being unnamed or absent from training", file=out)
    show_table(["figure (%)", "mean", "deviation"], figure_rows(evaluation), out, apart=True)
    if confused := confusions(evaluation.outcomes):
        worst = [each for each in hardest_first(evaluation.outcomes) if each.f1 < 100]
        show_table(
            ["hardest species", "specimens", "recall", "precision"],
            [(each.species, each.specimens, each.recall, each.precision) for each in worst[:SHOWN]],
            out,
            apart=True,
        )
        pairs = [(true, guess or "no match", count) for true, guess, count in confused[:SHOWN]]
        show_table(["species", "taken for", "specimens"], pairs, out, apart=True)
    if report.path:
        report.write(evaluation_page(evaluation, reference.source), inputs)
