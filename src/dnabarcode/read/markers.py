"""Which gene a record is of, and which gene a library keeps."""

import re
from collections import Counter
from collections.abc import Mapping

from dnabarcode.errors import UsageError

KNOWN = (
    r"(?i:CO(?:X?[123]|X?I{1,3})(?:-[35]P|-LIKE|-PSEUDO)?|CYT-?B|ND[1-6]L?|(?:12|16|18|23|28)S(?:-[\w-]+)?|ITS[12]?"
    r"|rbcL(?:a|-like)?|matK|trn[A-Z](?:-\w+)?|psbA(?:-\w+)?|rpo[BC]1?|tufA|EF1-?(?:a|alpha)|D-loop|Rho)"
)
"""The usual names of markers, as a regular expression."""

_SYNONYMS = {"rbcla": "rbcl", "cyt-b": "cytb"} | dict.fromkeys(("coi", "co1", "cox1", "coxi"), "coi-5p")
_SUBUNIT = r"cytochrome (?:c )?oxidase (?:subunit )?"
_DESCRIBED = {
    "COI": rf"COX?[I1]|{_SUBUNIT}[I1]",
    "COII": rf"COX?(?:II|2)|{_SUBUNIT}(?:II|2)",
    "cytb": "cytb|cytochrome b",
    "ITS": "ITS[12]?|internal transcribed spacer",
    "rbcL": "rbcL|ribulose",
    "matK": "matK|maturase K",
} | {name: f"{name}(?= r)" for name in ("12S", "16S", "18S", "28S")}
_MENTION = re.compile(rf"\b(?:{'|'.join(f'({pattern})' for pattern in _DESCRIBED.values())})\b")


def marker_in(description: str) -> str:
    """The one marker that a GenBank definition line names, or "" if it names none or several."""
    names = list(_DESCRIBED)
    found = {names[(mention.lastindex or 0) - 1] for mention in _MENTION.finditer(description)}
    if "ITS" in found:  # Its records list the genes on either side.
        return "ITS"
    return found.pop() if len(found) == 1 else ""


def choose_markers(source: str, counts: Mapping[str, int], wanted: str | None) -> tuple[set[str], str]:
    """The marker names to leave out, and a note if the file mixes markers. Records that name none are kept."""
    totals: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for name, count in sorted(counts.items(), key=_commonest_first):
        if name:
            totals[spelling.setdefault(_key(name), name)] += count
    ranked = sorted(totals.items(), key=_commonest_first)
    listed = ", ".join(f"{name} {count:,}" for name, count in ranked[:12])
    if wanted is None:
        kept = {_key(name) for name, _ in ranked[:1]}
    else:
        kept = set(spelling) if wanted.casefold() == "all" else set(map(_key, wanted.split(",")))
        if not kept <= set(spelling):
            raise UsageError(f"{source} has no marker {wanted!r}: it names {listed or 'no markers'}")
    others = {name for name in counts if name and _key(name) not in kept}
    if len(totals) < 2:
        return others, ""
    names = ", ".join(sorted(spelling[key] for key in kept))
    return others, f"The file mixes markers ({listed}). Kept {names}; --marker chooses others."


def _key(name: str) -> str:
    key = name.strip().casefold()
    return _SYNONYMS.get(key, key)


def _commonest_first(item: tuple[str, int]) -> tuple[int, str]:
    return -item[1], item[0]
