"""The audit's figures, against plain ways to get them."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

from dnabarcode import api
from dnabarcode.testing import mutated, simulate


@pytest.mark.parametrize("specimens", [5, 30], ids=["all pairs", "by sweeps"])
def test_gaps_are_those_of_all_pairs(specimens):
    library = simulate(families=2, genera=2, species=4, specimens=specimens, length=500, seed=1)
    bases = np.array([list(sequence) for sequence in library.sequences])
    distances = 100 * (bases[:, None] != bases[None]).mean(axis=2)
    names = np.array([lineage[-1] for lineage in library.lineages])
    gaps = api.audit(library).of("barcode_gap", "no_gap")
    assert len(gaps) == 16
    for gap in gaps:
        own = names == gap.taxon
        assert gap.own_distance == pytest.approx(distances[own][:, own].max())
        assert gap.other_distance == pytest.approx(distances[own][:, ~own].min())
        assert distances[library.ids.index(gap.id), library.ids.index(gap.other_id)] == pytest.approx(
            gap.other_distance
        )


def test_accuracy_is_that_of_classifying_against_the_library_less_each_specimen():
    library = simulate(families=1, genera=2, species=3, specimens=4, seed=2)
    library.sequences[0] = library.sequences[5]  # A mislabel, which is named wrongly.
    library.sequences[12:20] = [library.sequences[12]] * 8  # A shared barcode, which is not named.
    library = library.take(range(21))  # The last species keeps one specimen.
    trained, outcomes = api.train(library), Counter()
    for i in range(20):
        rest = api.Library.build(library.take(j for j in range(21) if j != i), api.Run(), columns=False)
        [(_, call)] = api.classify(replace(trained, library=rest), [api.Record("", library.sequences[i])])
        outcomes["unnamed" if call.depth < 4 else "right" if call.lineage == library.lineages[i] else "wrong"] += 5
    *_, genus, species = api.audit(library).accuracy
    assert (species.tested, species.lone, genus.tested, genus.best_guess) == (20, 1, 21, 100)
    assert outcomes["wrong"] > 0
    assert outcomes["unnamed"] >= 40
    assert {name: getattr(species, name) for name in outcomes} == pytest.approx(outcomes)


def resolved(library, start, length):
    windows = [sequence[start : start + length] for sequence in library.sequences]
    owners, sizes = defaultdict(set), Counter(library.lineages)
    for window, lineage in zip(windows, library.lineages, strict=True):
        owners[window].add(lineage)
    pairs = zip(windows, library.lineages, strict=True)
    return (
        100
        * sum(1 / sizes[each] for window, each in pairs if b"N" not in window and len(owners[window]) == 1)
        / len(sizes)
    )


def test_the_mini_barcode_is_the_best_of_all_windows():
    library = simulate(specimens=3, seed=4)
    library.sequences[0] = library.sequences[0][:100] + b"N" + library.sequences[0][101:]
    window = api.audit(library.take(range(35)), window=25).window
    expected = [resolved(library.take(range(35)), start, 25) for start in range(276)]
    assert window.resolved == pytest.approx(expected)
    assert expected[window.first - 1] == pytest.approx(max(expected))
    assert (window.last - window.first + 1, len(window.consensus)) == (25, 25)


def test_there_is_no_mini_barcode_without_an_alignment_as_long():
    library = simulate(specimens=2)
    audit = api.audit(library, window=301)
    assert audit.window is None
    assert "longer than the alignment's 300 columns" in audit.of("mini_barcode")[0].evidence

    random = np.random.default_rng(0)
    unrelated = [sequence for each in library.sequences[::4] for sequence in [mutated(each, 0.75, random)] * 4]
    audit = api.audit(replace(library, sequences=unrelated))
    assert audit.window is None
    assert "align to one another" in audit.of("mini_barcode")[0].evidence
    assert not audit.of("off_marker")


def test_wrong_labels_planted_in_a_real_library_are_found(data):
    library = api.read_reference(data / "papers" / "bats.train.fasta.gz")
    random, sizes = np.random.default_rng(0), Counter(library.lineages)
    planted = random.choice([i for i, each in enumerate(library.lineages) if sizes[each] > 1], 20, replace=False)
    truth = {library.ids[i]: library.lineages[i][-1] for i in planted}
    for i in planted:
        others = [each for each in sizes if each != library.lineages[i]]
        library.lineages[i] = others[random.integers(len(others))]
    found = {each.id: each.other_taxon for each in api.audit(library).of("mislabel")}
    assert len(found.items() & truth.items()) >= 18
    assert len(found.keys() - truth.keys()) <= 2
