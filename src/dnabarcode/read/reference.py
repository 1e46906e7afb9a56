"""A labelled file as a `Reference`."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import ne
from pathlib import Path

from dnabarcode.errors import BarcodeError, UsageError
from dnabarcode.read.entries import INVALID, Entry, Fields, dna, fault_in, is_protein
from dnabarcode.read.formats import read_entries
from dnabarcode.read.headers import CONVENTIONS, DADA2, Convention, parse_header, users_convention
from dnabarcode.read.lineages import resolve
from dnabarcode.read.markers import choose_markers
from dnabarcode.read.names import higher_name
from dnabarcode.read.records import Reference
from dnabarcode.read.sequences import id_in, without_size
from dnabarcode.read.source import MAX_SEQUENCE, check_decoded, excerpt, name_of
from dnabarcode.read.tables import read_taxonomy
from dnabarcode.run.monitor import Advance

type Label = tuple[tuple[str, str], ...]
"""Fields in a form that the specimens of a taxon can share."""

_TABLE, _GENBANK, _TAXONOMY = Convention("table", ""), Convention("GenBank", ""), Convention("taxonomy table", "")


def read_reference(
    path: Path | str,
    *,
    taxonomy: Path | str | None = None,
    label_pattern: str | None = None,
    keep_interim: bool = False,
    marker: str | None = None,
    advance: Advance | None = None,
) -> Reference:
    """The labelled specimens of a file, of one marker. `-` is standard input.

    Labels come from the table `taxonomy`, from the named groups of `label_pattern`, or else from the file itself.
    """
    if taxonomy is not None and label_pattern is not None:
        raise UsageError("--taxonomy and --label-pattern both say where the labels are: give one")
    conventions = CONVENTIONS if label_pattern is None else [users_convention(label_pattern)]
    specimens = _Specimens(name_of(path))
    specimens.read(read_entries(path, advance), conventions, None if taxonomy is None else read_taxonomy(taxonomy))
    specimens.check_labelled(taxonomy, label_pattern)
    return specimens.reference(keep_interim, marker)


@dataclass
class _Specimens:
    """The usable records of a file, with their labels as written."""

    source: str
    ids: list[str] = field(default_factory=list)
    sequences: list[bytes] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """Each specimen's place in `labels`."""
    labels: dict[Label, int] = field(default_factory=dict)
    conventions: Counter[Convention | None] = field(default_factory=Counter)
    set_aside: Counter[str] = field(default_factory=Counter)
    unlabelled: str = ""
    """A header without a label, to show."""

    def read(
        self, entries: Iterator[Entry], conventions: Sequence[Convention], table: dict[str, Fields] | None
    ) -> None:
        for header, letters, own, _ in entries:
            convention, fields = _label(header, own, conventions, table)
            self.conventions[convention] += 1
            sequence = dna(letters)
            if INVALID in sequence and (is_protein(letters) or ">" in letters):
                raise BarcodeError(f"{self.source}: {excerpt(header, 60)} {fault_in(letters)}")
            if convention is None:
                self.unlabelled = self.unlabelled or header.strip()
                self.set_aside["no label" if table is None else "not in the taxonomy table"] += 1
            elif reason := _flaw(sequence):
                self.set_aside[reason] += 1
            else:
                # Where there is no id, QIIME 2's for the sequence serves, and is the same in any order of records.
                id = fields.pop("id", "").strip() or hashlib.md5(sequence, usedforsecurity=False).hexdigest()
                check_decoded(self.source, id)
                self.ids.append(id)
                self.sequences.append(sequence)
                self.numbers.append(self.labels.setdefault(tuple(fields.items()), len(self.labels)))

    def check_labelled(self, taxonomy: Path | str | None, label_pattern: str | None) -> None:
        total, missing = self.conventions.total(), self.conventions[None]
        if not total:
            raise BarcodeError(f"{self.source} holds no sequences")
        sample = excerpt(self.unlabelled)
        if taxonomy is not None:
            if missing == total:
                raise BarcodeError(f"no id of {self.source}, such as {sample}, is in the first column of {taxonomy}")
        elif label_pattern is not None:
            if missing == total:
                raise BarcodeError(f"--label-pattern matches no header of {self.source}, such as {sample}")
        elif missing > total / 2:  # Among so many misses, the matches may be chance.
            raise BarcodeError(
                f"found no label for {missing:,} of the {total:,} records of {self.source}, such as {sample}:"
                " give lineages with --taxonomy, name a table's column species, or show where the name is, as in"
                r" --label-pattern '(?P<id>\S+) (?P<species>.+)'"
            )

    def reference(self, keep_interim: bool, marker: str | None) -> Reference:
        labels = [dict(label) for label in self.labels]
        for fields in labels:
            check_decoded(self.source, ";".join(fields.values()))
        markers = [higher_name(fields.get("marker", "")) for fields in labels]
        others, mixed = choose_markers(self.source, Counter(map(markers.__getitem__, self.numbers)), marker)
        labels = [{} if name in others else each for each, name in zip(labels, markers, strict=True)]
        sizes = Counter(self.numbers)
        resolved = resolve(labels, [sizes[number] for number in range(len(labels))], keep_interim)
        named = [any(lineage) for lineage in resolved.lineages]
        for number, count in sizes.items():
            if not named[number]:
                self.set_aside["another marker" if markers[number] in others else "no usable name"] += count
        kept = [index for index, number in enumerate(self.numbers) if named[number]]
        set_aside = dict(sorted(self.set_aside.items()))
        if not kept:
            reasons = "; ".join(f"{reason}: {count:,}" for reason, count in set_aside.items())
            raise BarcodeError(f"{self.source} has no usable record ({reasons})")
        ids, numbers = [self.ids[index] for index in kept], [self.numbers[index] for index in kept]
        interim = [(id, name) for id, number in zip(ids, numbers, strict=True) if (name := resolved.interim[number])]
        moves = {n: pair for n, pair in enumerate(zip(resolved.written, resolved.lineages, strict=True)) if ne(*pair)}
        return Reference(
            self.source,
            resolved.ranks,
            ids,
            [self.sequences[index] for index in kept],
            [resolved.lineages[number] for number in numbers],
            convention=" and ".join(sorted({convention.name for convention in self.conventions if convention})),
            set_aside=set_aside,
            interim=dict(sorted(interim)),
            notes=tuple(filter(None, [mixed, *self._doubts(), *resolved.notes, *_notes(ids, interim)])),
            refiled=tuple(sorted((id, *moves[n]) for id, n in zip(ids, numbers, strict=True) if n in moves)),
        )

    def _doubts(self) -> list[str]:
        doubts = {convention.doubt for convention in self.conventions if convention and convention.doubt}
        return [f"In the headers, {doubt}; --label-pattern reads them another way." for doubt in sorted(doubts)]


def _label(
    header: str, own: Fields | None, conventions: Sequence[Convention], table: dict[str, Fields] | None
) -> tuple[Convention | None, Fields]:
    """Where an entry's label comes from, if it has one, and its fields."""
    if own:
        own.pop("size", None)
    if table is not None:
        word = header.split(None, 1)[0] if header.strip() else ""
        for id in (header.strip(), word, without_size(word)):
            if id in table:
                return _TAXONOMY, {"marker": (own or {}).get("marker", ""), **table[id], "id": id}
        return None, {}
    if own and own.keys() != {"marker"} and conventions is CONVENTIONS:
        return _GENBANK if "unranked" in own else _TABLE, own | {"id": header}
    convention, fields = parse_header(header, conventions)
    if convention and not fields.get("id") and convention is not DADA2:
        fields["id"] = id_in(header)
    return convention, fields


def _flaw(sequence: bytes) -> str:
    if INVALID in sequence:
        return "letters that are not DNA"
    if len(sequence) > MAX_SEQUENCE:
        return f"longer than the limit of {MAX_SEQUENCE:,} bases"
    return "" if sequence.strip(b"-N") else "no sequence"


def _notes(ids: list[str], interim: list[tuple[str, str]]) -> Iterator[str]:
    if interim:
        example = excerpt(min(name for _, name in interim))
        yield (
            f"Records with an interim name, such as {example}, count at the rank above: {len(interim):,}."
            " --keep-interim makes these names species."
        )
    if len(set(ids)) < len(ids):
        repeated = [id for id, count in Counter(ids).items() if count > 1]
        yield f"Ids that are repeated, such as {excerpt(min(repeated))}: {len(repeated):,}. Every record was kept."
