import json
import sys

from dnabarcode.cli.groups import Data, Hardware, Json, Labels, Testing, Training, given_or_piped
from dnabarcode.cli.terminal import show_table
from dnabarcode.evaluation.metrics import by_species, confusions
from dnabarcode.write.files import check_outputs, text_output

TITLES = {"accuracy": "accuracy", "f1": "macro F1", "euc": "EUC"}
SHOWN = 10


def evaluate(
    data: Data = None,
    *,
    testing: Testing,
    labels: Labels,
    training: Training,
    json_path: Json = None,
    hardware: Hardware,
) -> None:
    """Measure a way of training on held-out specimens; by default with 5 folds."""
    from dnabarcode import api

    data = given_or_piped(data, "evaluate reference.fasta --folds 5")
    check_outputs([json_path], [data, testing.test, labels.taxonomy])
    settings = training.settings
    with hardware.run() as run:
        evaluation = api.evaluate(labels.read(data, run), settings, testing.protocol(labels, run), run)
    figures = evaluation.as_json()
    if json_path:
        with text_output(json_path) as out:
            print(json.dumps(figures, indent=2, ensure_ascii=False), file=out)

    out = sys.stderr if str(json_path) == "-" else sys.stdout
    print(
        f"{' + '.join(evaluation.classifiers)}, {evaluation.protocol}: {figures['tested']:,} specimens tested", file=out
    )
    print(f"{figures['left_out']:,} left out, their species being absent from training\n", file=out)
    rows = [(title, *evaluation.figure(name)) for name, title in TITLES.items()]
    for name, title in TITLES.items():
        rows += [(f"{title} of one {model} member", *spread) for model, spread in evaluation.members(name).items()]
    show_table(["figure (%)", "mean", "deviation"], rows, out)
    if confused := confusions(evaluation.outcomes):
        worst = sorted((each for each in by_species(evaluation.outcomes) if each.f1 < 100), key=lambda each: each.f1)
        print(file=out)
        show_table(
            ["hardest species", "specimens", "recall", "precision"],
            [(each.species, each.specimens, each.recall, each.precision) for each in worst[:SHOWN]],
            out,
        )
        print(file=out)
        show_table(
            ["species", "taken for", "specimens"], [(a, b or "no match", n) for a, b, n in confused[:SHOWN]], out
        )
