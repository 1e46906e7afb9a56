"""Sites, then a formula, for each species."""

from dataclasses import dataclass

import numpy as np

from dnabarcode.api import Array, Run
from dnabarcode_blog.collisions import Collisions
from dnabarcode_blog.contest import Contest
from dnabarcode_blog.formula import Formula, Selection
from dnabarcode_blog.minsat import Patterns, Separation
from dnabarcode_blog.options import Options
from dnabarcode_blog.rulebook import Rule, evidence_weights
from dnabarcode_blog.selection import select_sites
from dnabarcode_blog.specimens import Specimens


@dataclass(frozen=True)
class Job:
    specimens: Specimens
    options: Options
    seed: int
    panel: Selection | None = None

    def contest(self, species: int) -> Contest:
        return Contest.of(self.specimens, species, self.options, self.shared_columns)

    @property
    def shared_columns(self) -> Array | None:
        """The candidates for a shared panel: the best-covered tier that holds half of the variable columns."""
        if not self.options.shared_sites:
            return None
        *narrow, widest = self.specimens.tiers
        return next((tier for tier in narrow if 2 * len(tier) >= len(widest)), widest)


def learn(specimens: Specimens, options: Options, seed: int, run: Run) -> list[Rule]:
    """The rule of each species. It depends on the specimens, the options and the seed alone."""
    job, species = Job(specimens, options, seed), range(len(specimens.sizes))
    if options.shared_sites:
        with run.monitor.progress("Selecting shared sites", None):
            panel = select_sites(specimens, list(run.map(_contest, job, species)), options, seed)
        job = Job(specimens, options, seed, panel)
    return list(run.monitor.track("Learning formulas", run.map(_rule, job, species), len(species)))


def _contest(job: Job, species: int) -> Contest:
    return job.contest(species)


def _rule(job: Job, species: int) -> Rule:
    specimens, contest = job.specimens, job.contest(species)
    selection = job.panel or select_sites(specimens, [contest], job.options, job.seed)
    columns, rivals = selection.columns, contest.rivals(specimens)

    # Specimens that differ somewhere may still look the same at the selected sites.
    own = contest.own[:0] if contest.hopeless else contest.own
    collisions = Collisions.find(specimens, own, rivals, columns)
    lost, excused = collisions.settle(specimens)
    own, rivals[excused] = np.setdiff1d(own, lost), False

    formula = Formula()
    if len(own) and rivals.any():
        states, share = specimens.by_column[columns].T, specimens.copies / specimens.sizes[specimens.species]
        classes = Patterns.of(states[own], specimens.copies[own]), Patterns.of(states[rivals], share[rivals])
        separation = Separation(*classes, selection.sites, specimens.drift[columns], specimens.absence[columns])
        formula = separation.formula(job.options.spare)
    rows = specimens.rows_of(species)
    colliding = np.unique(specimens.species[np.concatenate([contest.collisions.rival, collisions.rival])])
    if not specimens.count(rows).any():  # Nothing of it was placed: it is like every species, and like none.
        colliding = colliding[:0]
    return Rule(
        formula,
        selection,
        contest.ratio,
        evidence_weights(specimens, species, columns),
        tuple(colliding.tolist()),
        np.setdiff1d(rows, own),
    )
