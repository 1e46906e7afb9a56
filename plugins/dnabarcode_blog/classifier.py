"""Rules as an ordinary classifier."""

from dataclasses import replace

from dnabarcode.api import Classifier, Scorer, State, TrainingSet
from dnabarcode_blog.rulebook import Rulebook
from dnabarcode_blog.specimens import Specimens


class Blog(Classifier):
    def fit(self, data: TrainingSet) -> State:
        from dnabarcode_blog.learning import learn  # Classifying has no need of OR-Tools.

        specimens = Specimens.of(data.reads.sites, data.species, data.copies)
        options = replace(self.options, effort=0) if data.rehearsal else self.options
        rules = learn(specimens, options, self.run.settings.seed, self.run)
        if not data.rehearsal and (failed := sum(not rule.formula.clauses for rule in rules)):
            self.run.monitor.note(f"{failed:,} of {len(rules):,} species have no formula; `barcode rules` says why.")
        return State(dict(vars(Rulebook.of(rules, specimens.sizes))))

    def restore(self, state: State) -> Scorer:
        return Rulebook(**state.arrays)
