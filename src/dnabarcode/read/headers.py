"""The ways in which headers carry labels. To read another, add a row to `CONVENTIONS`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from dnabarcode.errors import UsageError
from dnabarcode.read.entries import Fields
from dnabarcode.read.markers import KNOWN, marker_in
from dnabarcode.read.names import BINOMIAL, species_in
from dnabarcode.read.ranks import LINNAEAN, RANKS
from dnabarcode.read.sequences import without_size


class Convention(NamedTuple):
    """A pattern's groups are `id`, `marker`, any rank, `lineage`, and `description`: free text led by a species.

    `silva` and `rdp` are lineages with those databases' own rules.
    """

    name: str
    pattern: str
    doubt: str = ""
    """What was assumed, if such a header can be read in another way."""


# `++` and `*+` never give back what they took, which keeps a long header from costing its length squared.
_ID = r"(?P<id>[^|]*+)"
_TAG = r"(?:gnl|ref|gb|gi|emb|dbj|lcl)\|"
_SPECIES = rf"\s*+(?P<species>{BINOMIAL}[^|]*+)"
_LABEL = rf"(?!{KNOWN}(?:\||$))(?P<species>[^|]*+)"
_MARKER = rf"(?:\|(?:[^|]*+\|)?(?P<marker>{KNOWN})(?:\||$))?"
_NAME = rf"(?:{BINOMIAL}|[A-Z][._] ?[a-z]{{3}})"
_REMARK = r"(?:[A-Z_]++(?:_[a-z]++)?: )?"
_NO_PLACE_OR_ACCESSION = r"(?![A-Z][a-z]+\b|[A-Z_]+\d{5})[\w.-]++"
_BOLD_RANKS = "".join(f"(?P<{rank}>[^,]*+)," for rank in (*LINNAEAN[:5], "subfamily"))
_REST_IS_ID = "the words after the species' name were taken for the specimen's, not for a lineage within the species"

DADA2 = Convention("DADA2", r"(?P<lineage>(?:[^\s;=|\d]++;|[^\s;=|]++;(?:[^;=]*+;){4})[^=]*+)$")
"""The one convention whose headers hold no id."""

CONVENTIONS = (
    Convention("SINTAX", r"(?P<id>[^;]*+)(?:;[^;]*+)*?; ?tax=(?P<lineage>[^;]*+)"),
    Convention("UNITE", rf"[^|]*+\|{_ID}\|SH[^|]*+\|[^|]*+\|(?P<lineage>k__.*)"),
    Convention("UNITE", rf"{_ID}\|(?:[^|]*+\|)*?(?P<lineage>[dk]__[^|]*+)"),
    Convention("EUKARYOME", r"(?![a-z]__)(?P<id>[^;\s]++)[;\s]++(?P<lineage>[a-z]__.*)"),
    Convention("RDP", r"(?P<id>\S++)\s(?P<description>.*?)\s?Lineage=(?P<lineage>Root;rootrank.*)"),
    Convention("RDP", r"(?P<id>\S++)\s++(?P<rdp>Root;.*)"),
    Convention(
        "SILVA", r"(?P<id>[^\s.]++\.\d++\.\d++) (?P<silva>(?:Bacteria|Archaea|Eukaryota)(?:;.*)?);(?P<species>.*)"
    ),
    Convention(
        "PR2", rf"{_ID}\|\w++\|\w++\|[^|]*+\|(?P<lineage>(?:Eukaryota|Bacteria|Archaea)[^|]*+(?:\|[^|]*+){{7,8}})$"
    ),
    Convention(
        "BOLD data package",
        rf"{_ID}\|(?P<marker>[^|]*+)\|[^|]*+\|{_BOLD_RANKS}(?:(?P<tribe>[^,]*+),)?"
        r"(?P<genus>[^,]*+),(?P<species>(?:[^,]|, )*+),(?P<subspecies>[^,]*+)$",
    ),
    Convention("NCBI", r"(?P<id>\S++) .*?\[organism=(?P<species>[^\]]*+)"),
    Convention("OBITools", r"(?P<id>\S++) .*?\bspecies_name(?:\": ?\"|=)(?P<species>[^\";]*+)"),
    Convention("id;Species", rf"(?=[^;]*\d)(?P<id>[^\s;|]++); ?(?P<species>{BINOMIAL}[^;]*+)"),
    Convention(
        "id and lineage",
        r"(?=[^\s;]*\d)(?P<id>[^\s;]+)[\s|;]\s*+(?P<lineage>(?:cellular )?[^\s;=\d|]++(?:_\d++)?;[^=]++)$",
    ),
    DADA2,
    Convention("ENA", rf"ENA\|[^|]*+\|(?P<id>\S++)\s*+{_REMARK}(?P<description>.*)"),
    Convention("NCBI", rf"(?:gi\|\d++\|)?[a-z]{{2,3}}\|{_ID}\|[^\s|]*+ (?P<description>{_NAME}.*)"),
    Convention("gnl|Species|id", rf"{_TAG}{_SPECIES}(?:\|{_ID})?"),
    Convention("gb|id|Species", rf"{_TAG}{_ID}\|{_SPECIES}"),
    Convention("gnl|Species|id", rf"gnl\|{_LABEL}\|{_ID}"),
    Convention("gb|id|Species", rf"{_TAG}{_ID}\|{_LABEL}$"),
    Convention(
        "BOLD",
        rf"(?P<id>[A-Z][A-Z\d]++-\d\d)\|{_LABEL}\|(?P<marker>{KNOWN}|{_NO_PLACE_OR_ACCESSION})(?:\|[^|]*+)?$",
    ),
    Convention("id|Species", rf"{_ID}\|{_SPECIES}{_MARKER}"),
    Convention("id|marker|Species", rf"{_ID}\|(?P<marker>{KNOWN})\|{_SPECIES}"),
    Convention(
        "id|...|Species",
        rf"{_ID}\|(?:[^|]*+\|)+?{_SPECIES}",
        "the first field like a binomial was taken for the species",
    ),
    Convention("Species|id", rf"{_SPECIES}\|{_ID}{_MARKER}", "the first field was taken for the species"),
    Convention(
        "id|Genus|species",
        rf"{_ID}\|(?P<genus>[A-Z][a-z]++)\|(?P<species>[a-z]{{3,}})$",
        "the third field was taken for an epithet",
    ),
    Convention("id Genus_species", rf"(?P<id>[^\s|]++)\s++(?=\S++$)(?P<species>{BINOMIAL}.*)"),
    Convention(
        "id Genus species code",
        rf"(?P<id>[^\s|]++)\s++(?P<species>{BINOMIAL}\S*+ [A-Z]{{1,3}}\d\d?)$",
        "the code was taken for a lineage within the species, not for the specimen's",
    ),
    Convention("NCBI", rf"(?P<id>[^\s|]++)\s++{_REMARK}(?P<description>{_NAME}.*)"),
    Convention("id|Species", rf"(?!{_TAG}){_ID}\|{_LABEL}{_MARKER}"),
    Convention("Genus_species", rf"(?P<id>(?P<description>{_NAME}.*))", _REST_IS_ID),
    Convention("id_Genus_species", rf"(?P<id>[^\s|]*?\d_(?P<description>{BINOMIAL}.*))", _REST_IS_ID),
    Convention("Genus_species", r"(?P<id>(?P<species>[A-Z][a-z]{2,}))$", _REST_IS_ID),
)
"""The first row that matches a header reads it, so a library joined from several sources works too."""

_GROUPS = ("id", "marker", "lineage", *RANKS, "subspecies")
_compiled = cache(re.compile)


def parse_header(header: str, conventions: Sequence[Convention]) -> tuple[Convention | None, Fields]:
    """The convention that a header follows, and its fields, `id` among them if it has one."""
    header = header.strip()
    if "size=" in header and conventions is CONVENTIONS:
        header = without_size(header)
    for convention in conventions:
        pattern = _compiled(convention.pattern)
        if found := pattern.match(header) if conventions is CONVENTIONS else pattern.search(header):
            fields = found.groupdict("")
            if "description" in fields:
                description = fields.pop("description")
                fields |= {"species": species_in(description), "marker": marker_in(description)}
            return convention, fields
    return None, {}


def users_convention(pattern: str) -> Convention:
    try:
        groups = set(re.compile(pattern).groupindex)
    except re.error as error:
        raise UsageError(f"--label-pattern is not a valid regular expression: {error}") from error
    if groups - set(_GROUPS) or not groups - {"id", "marker"}:
        raise UsageError(
            f"--label-pattern needs a named group such as (?P<species>[^|]+), and knows only {', '.join(_GROUPS)}"
        )
    return Convention("--label-pattern", pattern)
