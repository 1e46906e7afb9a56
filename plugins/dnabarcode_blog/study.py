"""Learn rules from a reference, and put them to the paper's tests."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dnabarcode.api import (
    LETTERS,
    MISSING,
    Array,
    BarcodeError,
    Bases,
    Library,
    Protocol,
    Reference,
    Run,
    Scores,
    Taxonomy,
    measure,
)
from dnabarcode_blog.learning import learn
from dnabarcode_blog.options import Options
from dnabarcode_blog.results import Coverage, Prediction, SpeciesRule, Study, Trial
from dnabarcode_blog.rulebook import Rule, Rulebook
from dnabarcode_blog.specimens import Specimens

BATCH = 512


@dataclass(frozen=True)
class Sample:
    """Specimens of species that are in the library."""

    ids: list[str]
    labels: Array
    sites: Bases


@dataclass(frozen=True)
class Verdicts:
    """What the rules say of a sample."""

    sample: Sample
    scores: Scores
    rows: Array
    species: Array
    """With `rows`, each pair of a specimen and a species whose formula holds for it."""

    @classmethod
    def of(cls, book: Rulebook, sample: Sample) -> Self:
        scores, (rows, species) = book.judge(sample.sites)
        blank = np.flatnonzero((sample.sites == MISSING).all(axis=1))
        return cls(sample, scores.put(blank, Scores.empty(len(blank))), rows, species)

    @property
    def right(self) -> Array:
        return np.asarray(self.species == self.sample.labels[self.rows])

    @property
    def strict_error(self) -> float:
        alone = np.bincount(self.rows)[self.rows] == 1
        return 100 * (1 - int((self.right & alone).sum()) / len(self.sample.ids))

    def coverage(self, species: int) -> list[Coverage]:
        parts = self.species[self.right], self.sample.labels, self.species[~self.right]
        counts = np.column_stack([np.bincount(labels, minlength=species) for labels in parts])
        return [Coverage(right, own, wrong, len(self.sample.ids) - own) for right, own, wrong in counts.tolist()]

    def predictions(self, taxonomy: Taxonomy) -> Iterator[Prediction]:
        holding = np.split(self.species, np.searchsorted(self.rows, np.arange(1, len(self.sample.ids))))
        for row, name in enumerate(self.sample.ids):
            best, confidence = self.scores.species[row, 0], float(self.scores.probability[row, 0])
            truth, guess = taxonomy.name(self.sample.labels[row]), taxonomy.name(best) if best >= 0 else ""
            yield Prediction(name, truth, guess, confidence, tuple(map(taxonomy.name, holding[row])))


@dataclass(frozen=True)
class Fit:
    """Rules, and the specimens that they were learnt from."""

    specimens: Specimens
    row_of: Array
    rules: list[Rule]
    book: Rulebook
    training: Verdicts

    @property
    def usage(self) -> Counter[int]:
        return Counter(site for rule in self.rules for site in rule.formula.sites)

    def described(self, taxonomy: Taxonomy) -> Iterator[SpeciesRule]:
        columns, ids = np.array(sorted(self.usage), np.int64) - 1, defaultdict(list)
        for row, name in zip(self.row_of.tolist(), self.training.sample.ids, strict=True):
            ids[row].append(name)
        for species, (rule, coverage) in enumerate(
            zip(self.rules, self.training.coverage(len(self.rules)), strict=True)
        ):
            short = self.specimens.short[rule.set_aside]
            counts = self.specimens.count(self.specimens.rows_of(species))[columns]
            yield SpeciesRule(
                taxonomy.name(species),
                rule.formula,
                rule.selection,
                rule.ratio,
                coverage,
                tuple(map(taxonomy.name, rule.collides_with)),
                tuple(sorted(name for row in rule.set_aside[~short] for name in ids[row])),
                tuple(sorted(name for row in rule.set_aside[short] for name in ids[row])),
                "".join(LETTERS[state] for state in np.where(counts.any(axis=1), counts.argmax(axis=1), MISSING)),
            )

    def trial(self, test: Sample, left_out: int, taxonomy: Taxonomy) -> Trial:
        verdicts, covered = Verdicts.of(self.book, test), defaultdict(list)
        for row, species in zip(self.training.rows, self.training.species, strict=True):
            covered[taxonomy.name(species)].append(self.training.sample.ids[row])
        return Trial(
            measure(test.labels, verdicts.scores, taxonomy),
            self.training.strict_error,
            list(verdicts.predictions(taxonomy)),
            left_out,
            verdicts.coverage(taxonomy.species),
            {species: sorted(ids) for species, ids in sorted(covered.items())},
            self.usage,
        )


def study_rules(reference: Reference, options: Options, protocol: Protocol | None, seed: int, run: Run) -> Study:
    """The data is aligned once, without its labels, so that a site has the same number in every split."""
    library = Library.build(reference, run)
    taxonomy, haplotype_of = library.taxonomy, library.haplotype_of
    assert haplotype_of is not None
    if taxonomy.species < 2:
        raise BarcodeError(f"{reference.source}: rules tell species apart, and it names only {taxonomy.species}")
    library.check_columns(reference.source, run)
    haplotype = dict(zip(zip(reference.lineages, reference.sequences, strict=True), haplotype_of.tolist(), strict=True))

    def sample(part: Reference) -> tuple[Sample, Array]:
        named = part.take(i for i, lineage in enumerate(part.lineages) if lineage[-1])
        rows = np.array([haplotype[record] for record in zip(named.lineages, named.sequences, strict=True)])
        return Sample(named.ids, library.haplotype_labels[rows], library.sites[rows]), rows

    def fit(part: Reference) -> Fit:
        training, haplotypes = sample(part)
        rows, row_of, copies = np.unique(haplotypes, return_inverse=True, return_counts=True)
        specimens = Specimens.of(library.sites[rows], library.haplotype_labels[rows], copies)
        rules = learn(specimens, options, seed, run)
        book = Rulebook.of(rules, specimens.sizes)
        return Fit(specimens, row_of, rules, book, Verdicts.of(book, training))

    trials = []
    if protocol and protocol.test is not None:
        protocol = replace(protocol, repeats=1)  # Nothing is drawn, so a repeat would say the same.
        _, given = next(protocol.splits(reference, seed))
        test = _placed(given, library, run)
        whole = fit(reference)
        trials.append(whole.trial(test, len(given) - len(test.ids), taxonomy))
    else:
        if protocol:
            splits = run.monitor.track("Splits", protocol.splits(reference, seed), protocol.parts * protocol.repeats)
            trials += [fit(training).trial(sample(held_out)[0], 0, taxonomy) for training, held_out in splits]
        whole = fit(reference)
    rules, width, error = list(whole.described(taxonomy)), library.sites.shape[1], whole.training.strict_error
    return Study(reference.source, options, width, rules, whole.usage, error, str(protocol or ""), trials)


def _placed(test: Reference, library: Library, run: Run) -> Sample:
    """Test specimens get their columns as any new read does."""
    taxonomy = library.taxonomy
    labels = np.array([taxonomy.label_of.get(lineage, taxonomy.species) for lineage in test.lineages])
    if not len(known := test.take(np.flatnonzero(labels < taxonomy.species))):
        raise BarcodeError(f"{test.source}: no test specimen is of a species in the training set")
    batches = (known.sequences[start : start + BATCH] for start in range(0, len(known), BATCH))
    sites = []
    with run.monitor.progress("Placing test specimens", len(known)) as advance:
        for placement in run.local.map(Library.place, library, batches):
            sites.append(np.where(placement.matched[:, None], placement.reads.sites, np.uint8(MISSING)))
            advance(len(sites[-1]))
    return Sample(known.ids, labels[labels < taxonomy.species], np.vstack(sites))
