import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from dnabarcode.api import Library, Record, Run, Settings, classify, train
from dnabarcode.testing import check_classifier, mutated, simulate
from dnabarcode_svm import SvmOptions, classifier
from dnabarcode_svm.distances import Distances, Points
from dnabarcode_svm.fitting import Problem, solve


@pytest.mark.parametrize("encoder", ["1-hot", "2mer-p", "fcgr"])
def test_conforms(encoder):
    check_classifier("svm", Settings(encoder=encoder))


@pytest.mark.parametrize("species", [2, 3, 6])
def test_margins_are_libsvms(species):
    random = np.random.default_rng(species)
    labels = np.repeat(np.arange(species), 7)
    points = random.normal(size=(len(labels), 4)) + labels[:, None]
    copies = random.integers(1, 4, len(labels))
    distances = ((points[:, None] - points) ** 2).sum(axis=2)
    machine, support = Problem(distances, labels, copies).fit(copies, 10, 0.3)

    duels = SVC(C=10, gamma=0.3, decision_function_shape="ovo").fit(points, labels, copies).decision_function(points)
    table = np.full((len(labels), species, species), np.inf)
    first, second = np.triu_indices(species, 1)
    table[:, first, second] = duels if species > 2 else -duels[:, None]
    table[:, second, first] = -table[:, first, second]
    assert_allclose(machine.margins(np.exp(-0.3 * distances[:, support])), table.min(axis=2), atol=0.01)


def test_distances_are_those_of_the_pictures_whatever_the_batch():
    run = Run()
    reads, encoder = Library.build(simulate(), run).specimens(), run.encoder("2mer-p-all")
    points = Points.of(encoder, reads)
    measure = Distances.to(points.values[:5])
    pictures = encoder.encode(reads).reshape(len(reads), -1)
    expected = ((pictures[:, None] - pictures[:5]) ** 2).sum(axis=2)
    assert_allclose(measure(points.values) * points.step**2, expected, rtol=1e-3)
    assert_array_equal(measure(points.values[40:41]), measure(points.values)[40:41])


def test_cross_validation_picks_a_narrow_kernel_where_only_that_fits():
    place = np.linspace(0, 1, 150)
    labels = (place * 5.99).astype(int) % 2
    order = np.argsort(labels, kind="stable")
    distances = (place[order, None] - place[order]) ** 2
    problem = Problem(distances / distances.mean(), labels[order], np.ones(150, int))
    assert solve(problem, SvmOptions(), Run())[1] == 4
    assert solve(problem, SvmOptions(cost=3, gamma=0.5), Run())[:2] == (3, 0.5)


@pytest.mark.parametrize(
    "reference", [simulate(genera=4, specimens=1), simulate(1, 1, 1), simulate(1, 1, 2, 1)], ids=["lone", "one", "two"]
)
def test_trains_on_one_specimen_or_one_species(reference):
    trained, run = train(reference, Settings(classifiers=["svm"])), Run()
    scorer = run.classifier("svm").restore(trained.classifiers[0].state)
    best = scorer.score(trained.library.specimens()).species[:, 0]
    assert_array_equal(best, trained.library.labels)


def test_a_fragment_is_judged_by_the_sites_that_it_has():
    reference = simulate(length=900)
    trained = train(reference, Settings(classifiers=["svm"]))
    scorer = Run().classifier("svm").restore(trained.classifiers[0].state)
    reads = trained.library.place([sequence[400:650] for sequence in reference.sequences]).reads
    assert_array_equal(scorer.score(reads).species[:, 0], trained.library.labels)


def test_a_species_that_has_only_fragments_is_named_for_its_own_reads_and_no_others():
    reference = simulate(genera=3, length=600)
    cut = [each[:300] if "alba" in reference.lineages[i][-1] else each for i, each in enumerate(reference.sequences)]
    trained = train(replace(reference, sequences=cut), Settings(classifiers=["svm"]))
    scorer = Run().classifier("svm").restore(trained.classifiers[0].state)
    reads = trained.library.place(reference.sequences).reads
    assert_array_equal(scorer.score(reads).species[:, 0], trained.library.labels)

    whole = [i for i, each in enumerate(cut) if len(each) == 600]
    tails = trained.library.place([cut[i][320:] for i in whole]).reads
    assert_array_equal(scorer.score(tails).species[:, 0], trained.library.labels[whole])


def test_a_reference_with_trimmed_ends_is_no_farther_from_its_reads():
    reference = simulate(1, 1, 6, 1, length=600)
    sister = mutated(reference.sequences[0], 0.01, np.random.default_rng(0))
    trimmed = replace(reference, sequences=[reference.sequences[0][25:-25], sister, *reference.sequences[2:]])
    [(_, call)] = classify(train(trimmed, Settings(classifiers=["svm"])), [Record("", reference.sequences[0])])
    assert call.best_species == reference.lineages[0][-1]


def test_evaluates_from_the_command_line(barcode, example, tmp_path):
    arguments = example / "reference.fasta", "--test", example / "test.fasta", "--json", tmp_path / "svm.json"
    assert barcode("evaluate", *arguments, "--classifier", "svm", "--encoder", "2mer").status == 0
    assert json.loads((tmp_path / "svm.json").read_text())["accuracy"] >= 85


def test_refuses_what_is_too_large(barcode, example, tmp_path, monkeypatch):
    command = "train", example / "reference.fasta", "--classifier", "svm", "-o", tmp_path / "out.barcode"
    monkeypatch.setattr(classifier.psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    assert "smaller --encoder" in barcode(*command).stderr
    monkeypatch.setattr(classifier, "MOST_SPECIES", 5)
    outcome = barcode(*command)
    assert outcome.status == 1
    assert "at most" in outcome.stderr
    assert not list(tmp_path.iterdir())
