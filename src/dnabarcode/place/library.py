"""A reference library, ready to place reads in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from dnabarcode.arrays import Array, Arrays, Bases, nest, unnest
from dnabarcode.errors import BarcodeError
from dnabarcode.place.alignment import PATH
from dnabarcode.place.columns import Columns, build_columns, paint
from dnabarcode.place.contrast import contrast
from dnabarcode.place.coverage import Coverage
from dnabarcode.place.ends import adapter_ends, cut, flanks, primer_ends
from dnabarcode.place.haplotypes import find_haplotypes
from dnabarcode.place.index import WORD, Index, build_index
from dnabarcode.place.insertions import with_insertions
from dnabarcode.place.primers import published_ends
from dnabarcode.place.profiles import Profiles
from dnabarcode.place.reads import Contrast, Hits, Reads
from dnabarcode.place.search import Shelf, chosen_of, search
from dnabarcode.place.shortlist import FADING
from dnabarcode.plugin.contracts import TrainingSet
from dnabarcode.read.records import Reference
from dnabarcode.run.run import Run
from dnabarcode.sequences import MISSING, Sequences, coded, reverse_complement
from dnabarcode.settings import DEFAULT_CLASSIFIER
from dnabarcode.taxonomy import Taxonomy

BATCH = 1024
LEAST_PLACED = 0.8
_UNPLACED = (
    "{count:,} taxa, such as {name}, have no reference in those columns: a method that reads sites cannot name them."
)


@dataclass(frozen=True)
class Placement:
    reads: Reads
    reverse: Array
    sure: Sequences
    """The reads, with their doubtful bases as missing data."""
    noise: Array
    """For each read, the share of errors to expect in its other bases."""

    @property
    def hits(self) -> Hits:
        assert self.reads.hits
        return self.reads.hits

    @property
    def contrast(self) -> Contrast:
        assert self.reads.contrast
        return self.reads.contrast

    @property
    def matched(self) -> Array:
        return np.asarray(self.hits.label[:, 0] >= 0)


@dataclass(frozen=True)
class Library:
    """Haplotypes (the distinct sequences of each label, all on one strand) sorted by label and sequence."""

    taxonomy: Taxonomy
    haplotypes: Sequences
    haplotype_labels: Array
    ids: Sequences
    """For each haplotype, the first of its specimens' ids in sorted order, as UTF-8."""
    index: Index
    profiles: Profiles
    columns: Columns | None = None
    haplotype_of: Array | None = None
    """The haplotype of each specimen, in the order of the reference. A trained file does not keep it."""
    turned: Array | None = None
    """Whether each specimen was given on the other strand. A trained file does not keep it."""

    @classmethod
    def build(cls, reference: Reference, run: Run, *, columns: bool = True) -> Self:
        with run.monitor.progress("Indexing references", 4 + columns) as advance:
            taxonomy = Taxonomy.of(reference.ranks, reference.lineages)
            labels = np.array([taxonomy.label_of[lineage] for lineage in reference.lineages], np.int32)
            haplotypes, first, haplotype_of, turned = find_haplotypes(reference, labels)
            advance(2)
            ids = Sequences.of([reference.ids[specimen].encode() for specimen in first])
            index = build_index(haplotypes, labels[first], np.bincount(haplotype_of).astype(np.int32))
            profiles = Profiles(taxonomy, haplotypes, labels[first])
            library = cls(taxonomy, haplotypes, labels[first], ids, index, profiles, None, haplotype_of, turned)
            advance(2)
            if not columns:
                return library
            return replace(library, columns=library._aligned([reference.sequences[each] for each in first], run))

    def _aligned(self, written: Sequence[bytes], run: Run) -> Columns:
        """`written` has each haplotype as its file does."""

        def hits_of(some: Array, among: Array | None = None) -> Hits:
            return (self if among is None else self.part(among)).neighbours(self.haplotypes.take(some), run)

        maybe_aligned = len(set(map(len, written))) == 1 or any(b"-" in sequence for sequence in written)
        given = [coded(sequence, keep_gaps=True) for sequence in written] if maybe_aligned else None
        columns = build_columns(self.haplotypes, given, hits_of)
        specimens = self.sizes[: self.taxonomy.species]
        return with_insertions(columns, self.haplotypes, self.haplotype_labels, specimens, hits_of)

    def check_columns(self, source: str, run: Run, unplaced: str = _UNPLACED) -> None:
        """Report how well the library took to alignment columns, and refuse one that has no meaningful ones."""
        if not self.columns:
            return
        share = float(np.average(self.columns.placed, weights=self.copies))
        whose = "its own" if self.columns.kept else "new"
        run.monitor.note(f"Placed {share:.1%} of the references in {self.columns.width:,} columns ({whose} alignment).")
        if share < LEAST_PLACED:
            raise BarcodeError(
                f"{source}: only {share:.0%} of the references align to one another, too few for a method that reads "
                f"sites; use --classifier {DEFAULT_CLASSIFIER}, an encoder that needs no columns "
                "(see `barcode plugins`), or the references of one smaller group"
            )
        placed = np.bincount(self.haplotype_labels, self.columns.placed)[: self.taxonomy.species]
        if len(lost := np.flatnonzero(placed == 0)):
            run.monitor.note(unplaced.format(count=len(lost), name=self.taxonomy.name(lost[0])))

    @property
    def copies(self) -> Array:
        return self.index.copies

    @cached_property
    def named(self) -> int:
        """The number of haplotypes that are of named species, which come first."""
        return int(np.searchsorted(self.haplotype_labels, self.taxonomy.species))

    @cached_property
    def whole_species(self) -> Array:
        """See `Shelf.species`."""
        named = self.taxonomy.wholes[self.haplotype_labels[: self.named]]
        return np.pad(named, (0, len(self.haplotypes) + 1 - len(named)), constant_values=-1)

    @cached_property
    def longest(self) -> int:
        return int(self.group_lengths.max())

    @cached_property
    def group_lengths(self) -> Array:
        return np.asarray(np.maximum.reduceat(self.haplotypes.lengths, self.index.group_starts[:-1]), np.int32)

    @cached_property
    def usual_length(self) -> int:
        return int(np.median(self.haplotypes.lengths))

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.index, self.taxonomy, self.haplotypes, self.usual_length, self.longest)

    @cached_property
    def sizes(self) -> Array:
        """The specimens of each label, and a last 0 for the label -1."""
        return np.bincount(self.haplotype_labels, self.copies, len(self.taxonomy.lineages) + 1).astype(np.int32)

    @cached_property
    def sites(self) -> Bases:
        """`[haplotype, column]`."""
        if not self.columns:
            return np.empty((len(self.haplotypes), 0), np.uint8)
        return paint(self.haplotypes, self.columns.of_bases, self.columns.width)

    @property
    def labels(self) -> Array:
        """The label of each specimen, in the order of the reference."""
        return np.asarray(self.haplotype_labels[self.haplotype_of])

    def specimens(self) -> Reads:
        """Each specimen, in the order of the reference."""
        assert self.haplotype_of is not None
        return Reads(self.haplotypes, self.sites).take(self.haplotype_of)

    def training_set(self) -> TrainingSet:
        named = self.named
        offsets = self.haplotypes.offsets[: named + 1]
        reads = Reads(Sequences(self.haplotypes.bases[: offsets[-1]], offsets), self.sites[:named])
        return TrainingSet(reads, self.haplotype_labels[:named], self.copies[:named], self.taxonomy)

    def id_of(self, haplotype: int) -> str:
        return self.ids[haplotype].tobytes().decode()

    def place(self, sequences: Sequence[bytes], doubts: Sequence[bytes] = (), noise: Sequence[float] = ()) -> Placement:
        """Place upper-case DNA, with what `Record` says of qualities. A doubted base only helps to align."""
        # A read and its reverse complement are searched as the same sequence, so that they break ties alike.
        forward = [coded(sequence) for sequence in sequences]
        chosen = [min(codes, reverse_complement(codes)) for codes in forward]
        swapped = np.array([one is not other for one, other in zip(forward, chosen, strict=True)], np.bool_)
        reads = Sequences.of(chosen)
        unsure = np.zeros(len(reads.bases), np.uint8)
        for flags, codes, start, swap in zip(doubts, chosen, reads.offsets.tolist(), swapped.tolist(), strict=False):
            if len(flags) == len(codes):
                unsure.data[start : start + len(flags)] = flags[::-1] if swap else flags
        reads, unsure, reverse, hits = self._search_inserts(reads, unsure)
        sure = Sequences(np.where(unsure, MISSING, reads.bases), reads.offsets)
        if unsure.any():
            hits = _with_aligned_support(hits, reads.count(unsure) > 0)
        return Placement(
            self.placed(reads, hits, unsure), reverse ^ swapped, sure, np.array(noise or [0.0] * len(reads))
        )

    def _search_inserts(self, reads: Sequences, unsure: Array) -> tuple[Sequences, Array, Array, Hits]:
        """The reads and flags without foreign ends, and then what `search` gives. Only hits show some such ends."""
        reads, unsure = cut(reads, unsure, adapter_ends(reads))
        reads, unsure = cut(reads, unsure, published_ends(reads))
        reverse, hits = self.search(reads, unsure)
        ends = np.maximum(primer_ends(reads, unsure, hits, self.haplotypes), flanks(reads, hits, self.haplotypes))
        if (longer := ends.any(axis=1)).any():
            reads, unsure = cut(reads, unsure, ends)
            hits = self._search_again(reads, unsure, longer, reverse, hits)
        # If a read's sure bases all lie beyond the references, its poor ones must do.
        if (lost := (hits.label[:, 0] < 0) & (reads.count(unsure) > 0)).any():
            unsure[np.repeat(lost, reads.lengths)] = 0
            hits = self._search_again(reads, unsure, lost, reverse, hits)
        return reads, unsure, reverse, hits

    def _search_again(self, reads: Sequences, unsure: Array, chosen: Array, reverse: Array, hits: Hits) -> Hits:
        """The hits, with those of the marked reads replaced. Brings `reverse` up to date."""
        with chosen_of(reads, unsure, chosen) as some:
            turned, found = self.search(*some)
        reverse[chosen] ^= turned
        return hits.put(chosen, found)

    def search(
        self, reads: Sequences, unsure: Array, hidden: Array | None = None, *, spare: bool = False
    ) -> tuple[Array, Hits]:
        """Which reads were reversed (they are turned round in place), and their hits."""
        hidden = np.zeros((len(reads), 2), np.int64) if hidden is None else hidden
        shelf = Shelf(self.index, self.haplotypes, self.group_lengths, self.whole_species)
        reverse, support, found, counts = search(shelf, reads, unsure, hidden, spare=spare)
        label = self.haplotype_labels[found.max(axis=2)]
        copies = np.where(found < 0, 0, self.copies[found])
        path, counts = counts[..., PATH:], np.moveaxis(counts[..., :PATH], 3, 0)
        hits = Hits(label, self.sizes[label], support, found, path, copies, *counts)
        return reverse, hits.ranked(*found.shape[1:])

    def part(self, numbers: Array) -> Self:
        """To search in, as if the numbered haplotypes were the library's only ones."""
        haplotypes, labels = self.haplotypes.take(numbers), self.haplotype_labels[numbers]
        index = build_index(haplotypes, labels, self.copies[numbers])
        return replace(self, haplotypes=haplotypes, haplotype_labels=labels, index=index)

    def neighbours(self, references: Sequences, run: Run) -> Hits:
        """The hits of many sequences from the library itself, with room to leave each one or its species out."""

        def nearest(library: Library, start: int) -> Hits:
            batch = references.take(np.arange(start, min(start + BATCH, len(references))))
            return library.search(batch, np.zeros_like(batch.bases), spare=True)[1]

        parts = []
        with run.monitor.progress("Comparing references", len(references)) as advance:
            for part in run.local.map(nearest, self, range(0, len(references) or 1, BATCH)):
                parts.append(part)
                advance(len(part.label))
        return Hits.joined(parts)

    def contrast(self, reads: Sequences, hits: Hits, unsure: Array | None = None) -> Contrast:
        unsure = np.zeros_like(reads.bases) if unsure is None else unsure
        return contrast(reads, unsure, hits, self.haplotypes, self.longest, self.taxonomy)

    def placed(self, reads: Sequences, hits: Hits, unsure: Array | None = None) -> Reads:
        """Reads whose hits are known, as classifiers get them."""
        no_sites = np.empty((len(reads), 0), np.uint8)
        sites = self.columns.inherited(reads, hits, self.haplotypes) if self.columns else no_sites
        return Reads(reads, sites, hits, self.contrast(reads, hits, unsure))

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        arrays = {"labels": self.haplotype_labels, "profiles": self.profiles.counts}
        arrays |= nest("index", self.index._asdict())
        arrays |= nest("haplotypes", vars(self.haplotypes)) | nest("ids", vars(self.ids))
        values: dict[str, Any] = {"ranks": self.taxonomy.ranks, "lineages": self.taxonomy.lineages}
        if self.columns:
            arrays |= {"columns": self.columns.of_bases, "placed": self.columns.placed}
            values |= {"width": self.columns.width, "kept_columns": self.columns.kept}
        return arrays, values

    @classmethod
    def restored(cls, arrays: Arrays, values: dict[str, Any]) -> Self:
        taxonomy = Taxonomy(tuple(values["ranks"]), tuple(map(tuple, values["lineages"])))
        haplotypes = Sequences(**unnest("haplotypes", arrays))
        return cls(
            taxonomy,
            haplotypes,
            arrays["labels"],
            Sequences(**unnest("ids", arrays)),
            Index(**unnest("index", arrays)),
            Profiles(taxonomy, haplotypes, arrays["labels"], arrays.get("profiles")),
            Columns(arrays["columns"], values["width"], arrays["placed"], values["kept_columns"])
            if "columns" in arrays
            else None,
        )


def _with_aligned_support(hits: Hits, doubted: Array) -> Hits:
    """Poor bases spoil the words that support is counted by. The aligned haplotypes give a least value."""
    least = (hits.copies * np.exp(-hits.differences * WORD / FADING)).sum(axis=2)
    return replace(hits, support=np.maximum(hits.support, least * doubted[:, None]))
