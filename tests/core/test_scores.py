import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score

from barcodes import read_fasta, write_fasta
from dnabarcode import api
from dnabarcode.score.logit import Term, fit_binary
from dnabarcode.testing import simulate


def dense(scores, species):
    table = np.zeros((len(scores.species), species + 1))
    np.put_along_axis(table, scores.species, scores.probability, 1)
    return table[:, :-1]


def test_fusion_is_the_mean_of_the_probabilities():
    tables = np.random.default_rng(0).dirichlet(np.ones(9), (3, 20))
    fused = api.Scores.fused([api.Scores.from_dense(table) for table in tables])
    np.testing.assert_allclose(dense(fused, 9), tables.mean(axis=0))
    assert (np.diff(fused.probability) <= 0).all()


def test_the_logit_fit_is_penalised_logistic_regression():
    random = np.random.default_rng(0)
    values, weight = random.normal(size=(300, 3)), random.random(300)
    outcome = values @ [2, -1, 0] > random.logistic(size=300)
    found = fit_binary({str(i): Term(column) for i, column in enumerate(values.T)}, outcome, weight)
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(values, outcome, weight).coef_[0]
    np.testing.assert_allclose(list(found.values()), expected, atol=2e-3)


def test_metrics_agree_with_scikit_learn():
    random, taxonomy = np.random.default_rng(0), api.Taxonomy.of(("species",), [(f"s{i}",) for i in range(30)])
    truth = np.arange(300) % 30
    table = random.dirichlet(np.ones(30), 300).round(2) + 0.05 * np.eye(30)[truth] * (random.random((300, 1)) < 0.7)
    scores = api.Scores.from_dense(table)
    metrics = api.measure(truth, scores, taxonomy)
    assert metrics.accuracy == pytest.approx(100 * np.mean(scores.species[:, 0] == truth))
    assert metrics.f1 == pytest.approx(100 * f1_score(truth, scores.species[:, 0], average="macro"))
    assert metrics.euc == pytest.approx(100 - 100 * roc_auc_score(np.eye(30)[truth], dense(scores, 30)))


@pytest.mark.parametrize("protocol", [api.Protocol(folds=3), api.Protocol(split=0.3, repeats=2)])
def test_splits_are_stratified_and_keep_every_species_in_training(protocol):
    reference = simulate().take(range(5, 72))
    splits = list(protocol.splits(reference, seed=0))
    for training, test in splits:
        assert sorted(training.ids + test.ids) == reference.ids
        assert set(training.lineages) == set(reference.lineages)
        assert {test.lineages.count(each) for each in set(reference.lineages[1:])} <= {1, 2}
    assert splits[0][1].ids != splits[1][1].ids
    if protocol.folds:
        assert sorted(name for _, test in splits for name in test.ids) == reference.ids[1:]


def test_evaluate_counts_as_the_papers_do(barcode, example, tmp_path):
    records = read_fasta(example / "test.fasta")
    records = [(f"t{i}|{header.partition(',s:')[2][:-1]}", sequence) for i, (header, sequence) in enumerate(records)]
    records += [("wrong|Simulops rubra", records[0][1]), ("absent|Fictops rubra", records[0][1])]
    test, path = write_fasta(tmp_path / "test.fasta", records), tmp_path / "figures.json"
    outcome = barcode("evaluate", example / "reference.fasta", "--test", test, "--json", path)
    figures = json.loads(path.read_text())
    assert (figures["tested"], figures["left_out"]) == (35, 1)
    assert figures["accuracy"] == pytest.approx(100 * 34 / 35)
    assert figures["confusions"] == [{"species": "Simulops rubra", "guess": "Fictella alba", "specimens": 1}]
    assert "97.14" in outcome.stdout


def test_evaluate_gives_the_spread_of_repeats(barcode, example):
    outcome = barcode("evaluate", example / "reference.fasta", "--split", 0.3, "--repeats", 3, "--json", "-")
    figures = json.loads(outcome.stdout)
    splits = [split["accuracy"] for split in figures["splits"]]
    assert len(splits) == 3
    assert f"{figures['tested']} tests in 3 repeats" in outcome.stderr
    assert (figures["accuracy"], figures["deviation"]["accuracy"]) == pytest.approx(
        (np.mean(splits), np.std(splits, ddof=1))
    )
