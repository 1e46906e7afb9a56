"""How like each whole genus a read is, by its words of purines and pyrimidines.

Hits show only a genus's nearest species, and only beside their neighbours. A profile counts all its species, and
knows which words are rare in the library. It is blind to transitions, which blur the splits between genera.

Trained files hold profiles, and weights for the likeness: never change what either means.
"""

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.reads import Hits
from dnabarcode.sequences import MISSING, Sequences
from dnabarcode.taxonomy import Taxonomy

VOTES = 4
"""Each label is counted this many times, on an even sample of its haplotypes."""
DILUTION = 5
"""A genus is taken to hold this many more species, as average as the library."""
NEARLY_WHOLE = 0.9
LEAST_WORD, MOST_WORD = 11, 14
_MOST_VOTES = np.iinfo(np.uint16).max


class Profiles:
    """`counts[genus, word]`: the votes of a genus's labels for a word, which has one bit for each base."""

    def __init__(self, taxonomy: Taxonomy, haplotypes: Sequences, labels: Array, counts: Array | None = None) -> None:
        self.haplotypes = haplotypes
        # A library of one rank has no genera to tell apart, and may have a million labels.
        self.genera = taxonomy.genera if len(taxonomy.ranks) > 1 else np.minimum(taxonomy.genera, 0)
        self.sizes = np.bincount(self.genera[:-1])
        starts = np.searchsorted(labels, np.arange(len(self.genera)))
        self.voters = starts[:-1, None] + np.diff(starts)[:, None] * np.arange(1, 2 * VOTES, 2) // (2 * VOTES)
        self.counts = self._counted() if counts is None else counts
        self.totals = self.counts.sum(axis=0, dtype=np.int64)

    def _counted(self) -> Array:
        # Most words must be absent from any one reference, or having one would say nothing.
        size = np.clip((3 * int(np.median(self.haplotypes.lengths))).bit_length(), LEAST_WORD, MOST_WORD)
        counts = np.zeros((len(self.sizes), 2**size), np.uint16)
        _count_all(self.haplotypes.bases, self.haplotypes.offsets, self.voters, self.genera, counts)
        return counts

    def likeness(self, reads: Sequences, spans: Array, labels: Array, absent: Array) -> Array:
        """For `labels[read, slot]`: the mean log of how much commoner the read's words are in its genus than at large.

        Only the words between the two places in `spans[read, slot]` count. It is 0 for the label -1. `absent` is the
        species that each read's profiles leave out, or -1.
        """
        bounds = reads.offsets[:-1, None, None] + spans
        likeness = np.zeros(labels.shape)
        library = self.haplotypes.bases, self.haplotypes.offsets, self.voters, self.sizes, self.counts, self.totals
        left_out = np.column_stack([absent, self.genera[absent]]).astype(np.int64)
        _liken_all(reads.bases, bounds, self.genera[labels], left_out, *library, likeness)
        return likeness


def spanned(reads: Sequences, hits: Hits, haplotypes: Sequences, genera: Array) -> Array:
    """`[read, slot, 2]`: about where in each read its hits start and stop. Beyond them, it is like no genus.

    A genus whose hits are all fragments is judged on the stretch that they cover.
    """
    haplotype = hits.haplotype[:, :, 0]
    start = hits.path[:, :, 0, 0] - hits.path[:, :, 0, 1]
    stop = start + haplotypes.lengths_of(haplotype)
    spans = np.stack([start, stop], axis=2).clip(0, reads.lengths[:, None, None])
    return _pooled(spans, genera[hits.label])


@kernel
def _pooled(spans: Array, genera: Array) -> Array:
    pooled = np.zeros_like(spans)
    for read in range(len(spans)):
        whole = _union(spans[read], genera[read], -1)
        for slot, genus in enumerate(genera[read]):
            own = _union(spans[read], genera[read], genus)
            partial = own[1] - own[0] < NEARLY_WHOLE * (whole[1] - whole[0])
            pooled[read, slot, 0], pooled[read, slot, 1] = own if partial else whole
    return pooled


@kernel
def _union(spans: Array, genera: Array, genus: int) -> tuple[int, int]:
    """Of the spans of a genus, or of all for -1."""
    start, stop = 1 << 30, 0
    for slot, other in enumerate(genera):
        if other >= 0 and (genus < 0 or other == genus):
            start, stop = min(start, spans[slot, 0]), max(stop, spans[slot, 1])
    return min(start, stop), stop


@kernel
def _distinct_words(bases: Bases, seen: Array, words: Array) -> Array:
    """`seen` has a flag for each word, and is left clear. `words` needs a place more, since a repeat is written too."""
    size = int(np.log2(len(seen)))
    word = known = count = 0
    for base in bases:
        known = known + 1 if base < MISSING else 0
        word = (word << 1 | (base & 1)) & (len(seen) - 1)  # C and T are odd.
        if known >= size:
            words[np.uint64(count)] = word
            count += not seen[np.uint64(word)]
            seen[np.uint64(word)] = True
    for word in words[:count]:
        seen[word] = False
    return words[:count]


@kernel
def _vote(library: Bases, starts: Array, voters: Array, counts: Array) -> None:
    seen, words = np.zeros(len(counts), np.bool_), np.empty(len(counts) + 1, np.uint32)
    for haplotype in voters:
        for word in _distinct_words(library[starts[haplotype] : starts[haplotype + 1]], seen, words):
            counts[word] += counts[word] < _MOST_VOTES


@kernel
def _count_all(library: Bases, starts: Array, voters: Array, genera: Array, counts: Array) -> None:
    for label in range(len(voters)):
        _vote(library, starts, voters[label], counts[genera[label]])


@kernel
def _liken_all(
    bases: Bases,
    bounds: Array,
    genera: Array,
    left_out: Array,
    library: Bases,
    starts: Array,
    voters: Array,
    sizes: Array,
    counts: Array,
    totals: Array,
    likeness: Array,
) -> None:
    seen, listed = np.zeros(len(totals), np.bool_), np.empty(len(totals) + 1, np.uint32)
    rarity, gone = np.empty(len(totals)), np.zeros(len(totals), np.uint16)
    for read in range(len(genera)):
        words, start, stop = listed[:0], 0, 0
        absent, its_genus = left_out[read]
        if absent >= 0:
            _vote(library, starts, voters[absent], gone)
        for slot, genus in enumerate(genera[read]):
            first = 0
            while genera[read, first] != genus:
                first += 1
            if first < slot or genus < 0:
                likeness[read, slot] = likeness[read, first]
                continue
            if (start, stop) != (bounds[read, slot, 0], bounds[read, slot, 1]):
                start, stop = bounds[read, slot]
                words = _distinct_words(bases[start:stop], seen, listed)
                for i, word in enumerate(words):
                    rarity[i] = (len(voters) - (absent >= 0)) / (totals[word] - gone[word] + VOTES / 2)
            if len(words):
                own = genus == its_genus
                logs = _sum_of_logs(words, rarity, counts[genus], gone, own)
                likeness[read, slot] = logs / len(words) - np.log(sizes[genus] - own + DILUTION)
        if absent >= 0:
            gone.fill(0)


@kernel
def _sum_of_logs(words: Array, rarity: Array, votes: Array, gone: Array, own: bool) -> float:
    logs, product = 0.0, 1.0
    for i, word in enumerate(words):
        product *= (votes[word] - gone[word] if own else votes[word]) * rarity[i] + DILUTION
        if product > 1e250:
            logs, product = logs + np.log(product), 1.0
    return float(logs + np.log(product))
