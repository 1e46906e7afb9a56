"""Haplotypes that probably carry the wrong name."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.audit.distances import Ruler
from dnabarcode.audit.survey import Survey
from dnabarcode.place.reads import FAR
from dnabarcode.read.names import is_hybrid, whole_species
from dnabarcode.read.ranks import RANKS
from dnabarcode.run.run import Run

CONSPECIFIC = 0.02
"""Barcodes this near are usually of one species."""
MARGIN = 0.01
"""Specimens are close by if no farther than twice the nearest rival, and this: more than a sequencing error or two."""
OUTNUMBERED = 10
"""A name is doubted where it is this many times rarer than another. A commoner one is a shared barcode."""
FEW = 3
"""Up to this many do not vouch for one another far from home, if their species has this many times more there."""
ESTRANGED = 0.08
"""A barcode this far from all the rest of its species is hardly of that species."""
WHOLE = 0.75
"""A sequence with this share of the usual length overlaps any other of its marker."""
SAMPLE = 128
"""The most haplotypes of a species that one suspect is compared with."""
FAMILY_OR_ABOVE = RANKS[: RANKS.index("family") + 1]


class Suspect(NamedTuple):
    haplotype: int
    likelier: str
    """A species, a higher taxon, or "" if nothing in the library is near enough to name it."""
    witness: int
    """The nearest haplotype of the rival species."""
    distance: float
    own_distance: float | None
    """To the nearest specimen of its own species that is not close by, if any aligns."""
    reason: str


class _Spread(NamedTuple):
    """The distances from a suspect to the specimens of one species."""

    haplotypes: Array
    distances: Array
    specimens: Array

    def within(self, reach: float) -> float:
        return float(self.specimens[self.distances <= reach].sum())

    @property
    def median(self) -> float:
        return float(np.quantile(self.distances, 0.5, weights=self.specimens, method="inverted_cdf"))


def find_mislabels(ruler: Ruler, survey: Survey, run: Run) -> list[Suspect]:
    inquiry = _Inquiry(ruler, survey)
    doubted = np.flatnonzero(inquiry.among_others | inquiry.estranged).tolist()
    verdicts = run.local.map(_Inquiry.judge, inquiry, doubted)
    suspects = list(filter(None, run.monitor.track("Checking doubtful labels", verdicts, len(doubted))))
    suspected = {suspect.haplotype for suspect in suspects}
    return [_unvouched(each) if each.witness in suspected else each for each in suspects]


def _unvouched(suspect: Suspect) -> Suspect:
    """A neighbour that is in doubt itself cannot supply a name."""
    return suspect._replace(likelier="", reason=f"{suspect.reason}; its neighbour is in doubt too")


@dataclass(frozen=True)
class _Inquiry:
    ruler: Ruler
    survey: Survey

    @cached_property
    def reach(self) -> Array:
        return np.asarray(2 * self.survey.distance + MARGIN)

    @cached_property
    def company(self) -> Array:
        """The specimens of its own label that are known to be close by."""
        return np.asarray((self.survey.own <= self.reach[:, None]).sum(axis=1))

    @cached_property
    def among_others(self) -> Array:
        """Whether each haplotype is near enough to a large enough species to be one of it."""
        library = self.ruler.library
        rivals = library.sizes[library.haplotype_labels[self.survey.witness]]
        least = np.where(self.few_abroad, 1, OUTNUMBERED) * self.company
        return np.asarray((self.survey.distance <= CONSPECIFIC) & (rivals >= least))

    @cached_property
    def few_abroad(self) -> Array:
        """Whether each lies in another genus with little company. One wrong record is often there twice."""
        library = self.ruler.library
        genera = library.taxonomy.genera[library.haplotype_labels]
        return np.asarray((genera != genera[self.survey.witness]) & (self.company < FEW))

    @cached_property
    def estranged(self) -> Array:
        """Whether each is far from its species, and among strangers where others of the species are among kin."""
        library, survey = self.ruler.library, self.survey
        labels = library.haplotype_labels
        best = np.zeros(len(library.sizes), survey.kinship.dtype)
        np.maximum.at(best, labels, survey.kinship)
        astray = survey.kinship < np.minimum(best[labels], len(library.taxonomy.ranks) - 1)
        near_own = survey.own[:, 0] < np.maximum(ESTRANGED, self.survey.distance)
        # A short overlap can show that two sequences are alike, but says little of how far apart they are.
        measured = ((survey.others == survey.witness[:, None]) & np.isfinite(survey.distances)).any(axis=1)
        return np.asarray(astray & ~near_own & measured & (labels < library.taxonomy.species))

    def judge(self, haplotype: int) -> Suspect | None:
        library = self.ruler.library
        taxonomy = library.taxonomy
        label, rival = library.haplotype_labels[[haplotype, self.survey.witness[haplotype]]].tolist()
        name, other = taxonomy.name(label), taxonomy.name(rival)
        if whole_species(name) == whole_species(other):
            return None  # Subspecies share barcodes, and one name under two lineages is a finding of its own.
        # A hybrid has its mother's barcode.
        inherited = is_hybrid(name) or (is_hybrid(other) and name.split()[-1] in other.split())
        if self.among_others[haplotype] and not inherited:
            own = self._spread(haplotype, label, self.ruler.lenient)
            if reason := self._intrusion(haplotype, label, rival, own):
                return self._suspect(haplotype, other, own.distances[own.distances > self.reach[haplotype]], reason)
        if self.estranged[haplotype]:
            far = self._spread(haplotype, label, self.ruler).distances
            if len(far) and far.min() >= ESTRANGED:
                reason = "far from the rest of its species, and its nearest neighbours are not its relatives"
                return self._suspect(haplotype, self._likelier_taxon(haplotype, label), far, reason)
        return None

    def _suspect(self, haplotype: int, likelier: str, far: Array, reason: str) -> Suspect:
        witness, distance = int(self.survey.witness[haplotype]), float(self.survey.distance[haplotype])
        return Suspect(haplotype, likelier, witness, distance, float(far.min()) if (far < FAR).any() else None, reason)

    def _intrusion(self, haplotype: int, label: int, rival: int, own: _Spread) -> str:
        """Why the haplotype belongs to the rival species, if it does."""
        theirs, reach = self._spread(haplotype, rival, self.ruler.lenient), self.reach[haplotype]
        witnesses, company = max(theirs.within(reach), 1), max(own.within(reach), self.company[haplotype])
        strayed = self.few_abroad[haplotype] and own.specimens[own.distances >= ESTRANGED].sum() >= FEW * (company + 1)
        if witnesses < (1 if strayed else OUTNUMBERED) * company or not len(theirs.distances):
            return ""
        if witnesses == 1 and own.within(CONSPECIFIC) > company:
            return ""  # Between two species so alike, one record settles nothing.
        beside = f"lies with {witnesses:,.0f} of the other species and {company:,.0f} of its own"
        home = (own.distances > reach) & self._more_credible(own.haplotypes, haplotype)
        if (elsewhere := own.specimens[home].sum()) > company and own.median > theirs.median:
            return f"{beside}, which has {elsewhere:,.0f} elsewhere"
        # With nothing to show where its species lies, it may just share a barcode; but families do not.
        if witnesses > 1 and self.survey.distance[haplotype] <= MARGIN and (rank := self._gulf(label, rival)):
            return f"{beside}, although they differ in {rank}"
        return ""

    def _more_credible(self, others: Array, haplotype: int) -> Array:
        """Whether each of some haplotypes of its species has the better claim to the name."""
        kinship = np.minimum(self.survey.kinship[[haplotype, *others]], len(self.ruler.library.taxonomy.ranks) - 1)
        settled = (self.company[others] > 0) | ~(self.survey.distance[others] <= self.survey.distance[haplotype])
        return np.asarray((kinship[1:] > kinship[0]) | ((kinship[1:] == kinship[0]) & settled))

    def _gulf(self, label: int, rival: int) -> str:
        """The highest rank, of family or above, at which two labels of different genera differ."""
        taxonomy = self.ruler.library.taxonomy
        ours, theirs = (dict(zip(taxonomy.ranks, taxonomy.lineages[each], strict=True)) for each in (label, rival))
        if ours.get("genus") == theirs.get("genus"):
            return ""
        ranks = (rank for rank in taxonomy.ranks if rank in FAMILY_OR_ABOVE)
        return next((rank for rank in ranks if "" != ours[rank] != theirs[rank] != ""), "")

    def _spread(self, haplotype: int, label: int, ruler: Ruler) -> _Spread:
        library = self.ruler.library
        # References named only to a higher rank are no species, and need not lie together.
        members = self.ruler.members(label) if label < library.taxonomy.species else np.array([haplotype])
        copies = library.copies[members] - (members == haplotype)
        step = math.ceil(len(members) / SAMPLE)
        members, specimens = members[::step], copies[::step] * copies.sum() / max(copies[::step].sum(), 1)
        distances = ruler.between(haplotype, members)
        if self.survey.kinship[haplotype] < len(library.taxonomy.ranks) - 1:
            # Among strangers, a failure to align with a whole barcode tells of distance, not of another stretch.
            distances[np.isnan(distances) & (self.ruler.lengths[members] >= WHOLE * library.usual_length)] = FAR
        known = np.isfinite(distances) & (specimens > 0)
        return _Spread(members[known], distances[known], specimens[known])

    def _likelier_taxon(self, haplotype: int, label: int) -> str:
        """The classifier's answer, unless the label says the same."""
        lineages = self.ruler.library.taxonomy.lineages
        answer = lineages[self.survey.guess[haplotype]][: self.survey.depth[haplotype]]
        return answer[-1] if answer != lineages[label][: len(answer)] else ""
