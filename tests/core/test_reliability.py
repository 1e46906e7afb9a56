"""The calibration that the core gives to classifiers other than the default."""

from dataclasses import replace

import numpy as np

from dnabarcode import api
from dnabarcode.score import rehearsal
from dnabarcode.score.reliability import tempered
from dnabarcode.testing import mutated, simulate

LIBRARY = simulate(genera=2, species=3, specimens=8, length=400)
SVM = api.Settings(classifiers=["svm"])


def calls(trained, reads):
    return [call for _, call in api.classify(trained, [api.Record("", read) for read in reads])]


def test_subspecies_that_cannot_be_told_apart_add_up_to_their_species():
    forms = [(*each[:-1], f"{each[-1]} {('major', 'minor')[i % 2]}") for i, each in enumerate(LIBRARY.lineages)]
    random = np.random.default_rng(0)
    reads = [mutated(each, 0.003, random) for each in LIBRARY.sequences]
    found = calls(api.train(replace(LIBRARY, lineages=forms), SVM), reads)
    named = [call.taxon.startswith(each[-1]) for call, each in zip(found, LIBRARY.lineages, strict=True)]
    assert np.mean(named) > 0.9


def test_a_record_named_only_to_genus_is_no_rival():
    single = LIBRARY.take(range(0, len(LIBRARY), 8))
    doubled = single.take([*range(len(single))] * 2)
    doubled.lineages[len(single) :] = [(*each[:-1], "") for each in single.lineages]
    library = api.Library.build(doubled, api.Run(), columns=False)
    claimed = api.Scores(library.labels[: len(single), None], np.full((len(single), 1), 0.6))
    earned = tempered(library.taxonomy, claimed, library.place(single.sequences).hits, {})
    assert (earned.probability > 0.9).all()


def test_a_classifier_that_knows_nothing_has_no_veto():
    trained = api.train(LIBRARY, api.Settings(classifiers=["nearest", "svm"]))
    nearest, svm = trained.classifiers
    blind = replace(trained, classifiers=(nearest, replace(svm, reliability={**svm.reliability, "constant": -30})))
    assert [call.taxon for call in calls(blind, LIBRARY.sequences)] == [each[-1] for each in LIBRARY.lineages]


def test_held_out_haplotypes_do_not_hide_the_rest_of_their_species():
    library = api.Library.build(simulate(specimens=30), api.Run(), columns=False)
    last = np.append(np.diff(library.haplotype_labels) > 0, True)
    hits = rehearsal._hits_among(library, last.astype(np.int32), library.haplotypes, api.Run())
    assert hits.label[:, 0].tolist() == library.haplotype_labels.tolist()
    assert last[hits.haplotype[:, 0, 0]].all()
