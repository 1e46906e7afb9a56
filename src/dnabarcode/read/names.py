"""Names of taxa: which are real, which are interim and which stand for nothing."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

_HYBRID = "\N{MULTIPLICATION SIGN}"
_SMALL = r"[^\W\dA-Z_]"
_GENUS = rf"(?:Candidatus[ _])?{_HYBRID}?\[?[A-ZÀ-Þ]{_SMALL}++(?:-{_SMALL}++)?\]?"
_SUBGENUS = r"(?:[ _]\([A-Z][a-z]+\))?"
BINOMIAL = rf"{_GENUS}{_SUBGENUS}[ _]++(?:{_SMALL}|{_HYBRID})"
"""The start of a species' name, as a regular expression."""

_QUALIFIER = r"(?:(?:gen\. ?)?(?:n\. ?)?spp?|gen(?=\.)|cf|aff|nr|indet)"
_INFORMAL = r"(?:(?:endo)?symbiont|endophyte|bacterium|archaeon|fungus)\b"
"""GenBank's words in place of an epithet."""
_COUNTED = r"(?:taxon|genomosp(?:ecies)?|(?:morpho)?species|(?:morpho|phylo)type|clade|lineage)\b"
"""Words that need the tag after them to tell one species from another."""
_NO_EPITHET = (
    r"(?:taxon|genomosp(?:ecies)?|hybrid|cultivar|strain|isolate|clone|voucher|undescribed|undet|new|nov|ined"
    r"|near|prob|genes?|mitochondri(?:on|al)|chloroplast|cytochrome)(?![\w-])"
)
_EPITHET = rf"{_SMALL}++(?:-{_SMALL}++)*+"
_NOT_LATIN = r"(?!(?:mitochondria|alpha|beta|gamma|delta|locus|virus|data|plasma|serum)\b)"
_LATIN = rf"{_NOT_LATIN}[a-z]{{3,}}(?:us|a|um|is|i|ae|ens|ans|ides)(?![\w-])"
_BELOW_SPECIES = r"(?:subsp|ssp|var|f\. ?sp|f)"
_SUBSPECIES = rf"(?:{_BELOW_SPECIES}\.? {_EPITHET}|{_LATIN})"
_TAG = rf"(?: (?!\d\dS\b|CO[XI1]|ITS|[mtr]?[DR]NA){_SMALL}*+[A-Z\d'][^\s,;]*+)"
_IN_GROUP = rf"(?:species )?(?:complex|(?:sub)?group) sp\.{_TAG}*+"
_DESCRIBED = re.compile(
    rf"(?:{_GENUS}{_SUBGENUS} |[A-Z](?:\. ?| ))"
    rf"(?:{_QUALIFIER}(?:\.|\b)(?:(?<![p.])|(?<=[fr]\.) {_EPITHET})?{_TAG}*+"
    rf"|{_COUNTED}\.?(?: {_LATIN})?{_TAG}*+"
    rf"|(?:[x{_HYBRID}] ?)??{_EPITHET}(?<! x)\w*+(?: {_IN_GROUP}| {_SUBSPECIES})?"
    rf"(?: [x{_HYBRID}] (?:[A-Z][a-z]*\.? )?{_EPITHET})*+)"
)
_PLACEHOLDER = re.compile(
    r"(?i)^(?:none|n/?a|n[./] ?[ad]\.?|#n/a|nan|null|sp(?:p|ec)?\.?|indet\.?|undef(?:ined)?|no[ _](?:match|id)|\W*)$"
    r"|^\([a-z]+$|^(?:fungal[ _]|not[ _](?:identified|determined|assigned|available))|incertae[ _]sedis"
    r"|(?<![a-z])(?:un(?:identified|classified|cultured|known|assigned|determined)|metagenome|environmental)(?![a-z])"
)
_SUPPORT = re.compile(r"\(\d{1,3}\)$")
_UNNAMED = re.compile(
    rf"({_GENUS}) (?:un(?:identified|classified|known|determined)|environmental sample|[Ii]ncertae|NA$|None$)"
)
_TYPED_SP = re.compile(r"^(\S++) (?:S[Pp]|[Ss]pec)(?=\.|$| \d)")
_AUTHORS = re.compile(
    rf"(?<={_SMALL}) (?:\(?[A-ZÀ-Þ][^\d]*?[ ,](?:1[7-9]|20)\d\d\)?|\([A-ZÀ-Þ]\D*\) \D+|[A-Z][a-z]*\.)$"
)
_BARE_EPITHET = re.compile(rf"(?!species\b){_EPITHET}(?!\w)")
_TYPED_QUALIFIER = re.compile(r" (?:C[Ff]|Aff|Nr)\.? (?=[a-z])")
_CITED = re.compile(rf"({_GENUS})(?: \([A-Z][a-z]+\))?")
_TAGGED = re.compile(rf"(?:({_GENUS}) (?=[A-Z]\S*\d)|(?=BOLD:)|sp(?=\d))(.*)")
# GTDB's `sp` with nine digits is a species, not an interim name. So is a forma specialis, `f. sp.`
_INTERIM = re.compile(
    rf"(?<! f\.)(?<! f) (?:{_QUALIFIER}(?!{_SMALL}|\d{{9}})|{_INFORMAL})|^(?:cf|aff|nr)\.? |\?"
    rf"|^{_GENUS} (?:{_NO_EPITHET}|species$)"
)
_FIRST_WORD = re.compile(
    rf"(?:(?:cf|aff|nr)\.? )?((?:Candidatus )?{_HYBRID}?\[?[A-ZÀ-Þ]{_SMALL}[\w-]*\]?){_SUBGENUS} (?:{_SMALL}|{_HYBRID})"
)
_INFRASPECIFIC = re.compile(
    rf"(?!.* [x{_HYBRID}](?: |$))({_GENUS}{_SUBGENUS} (?!{_COUNTED}|group |complex ){_EPITHET}) "
    rf"(?:{_BELOW_SPECIES}\b.*|'.*'|(?!(?:agg|complex|group|hybrid)$){_EPITHET})"
)
_LONE_WORD = re.compile(rf"[A-ZÀ-Þ]{_SMALL}+")
_ABOVE_GENUS = re.compile(
    r"(?:idae|inae|ini|oidea|aceae|oideae|ales|formes|ptera|poda|mycota|mycetes|phyta|phyceae|opsida|pterygii)$"
    r"|^(?:Animalia|Metazoa|Plantae|Fungi|Bacteria|Archaea|Eukaryota|Chordata|Mollusca|Annelida|Nematoda|Insecta"
    r"|Arachnida|Araneae|Acari|Collembola|Odonata|Bivalvia|Aves|Mammalia)$"
)


@lru_cache(maxsize=1 << 16)
def higher_name(text: str) -> str:
    """A name above species without quotes or a remark such as `(100)`, or "" if it stands for nothing."""
    name = _spaced(text).strip('"')
    if name.endswith(")") and "(" in name[1:]:
        name = name[: name.rindex("(")].rstrip(" _").strip('"')
    return "" if _PLACEHOLDER.search(name) else name


def species_name(text: str, genus: str = "") -> str:
    """A species' name with spaces for underscores and its genus before a bare epithet, or "" for a placeholder."""
    name = _TYPED_SP.sub(r"\1 sp", _spaced(_SUPPORT.sub("", text).replace("_", " ")))
    name = _TYPED_QUALIFIER.sub(lambda found: found[0].lower(), name)
    if unnamed := _UNNAMED.match(name):
        name = f"{unnamed[1]} sp."
    if _PLACEHOLDER.search(name):
        return ""
    genus = genus.replace("_", " ")
    is_epithet = name[0].islower() and _BARE_EPITHET.match(name)
    if is_epithet and genus[:1].isupper() and not name.startswith(f"{genus.lower()} "):
        return f"{genus} {name}"
    return name


def species_in(description: str) -> str:
    """The species' name with which free text starts, or ""."""
    found = _DESCRIBED.match(" ".join(description[:300].replace("_", " ").split()))
    return re.sub(r"^([A-Z])\.? ?(?=[a-z]+)(?<=[. ])", r"\1. ", found[0]) if found else ""


def usual_spelling(name: str) -> str:
    """`Aus bus` for `AUS BUS`, `aus bus`, `Aus bus.` and `Aus bus (L., 1758)`; a code stays as it is."""
    if genus_of(name) and not is_interim(name):
        name = _AUTHORS.sub("", name[:300])
    return name if re.search(r"\d", name) else unicodedata.normalize("NFKC", name).removesuffix(".").capitalize()


def is_interim(species: str) -> bool:
    """Whether a name is open, as `Aus sp. 2` and `Aus cf. bus` are."""
    return bool(_INTERIM.search(species))


def genus_of(species: str) -> str:
    """The first word of a binomial, or "" for a code or an abbreviated genus."""
    found = _FIRST_WORD.match(species)
    return found[1] if found else ""


def whole_species(name: str) -> str:
    """`Aus bus` for `Aus bus cus` and `Aus bus var. cus`. A hybrid, or a lineage such as `Aus bus PS1`, is itself."""
    found = name.count(" ") > 1 and _INFRASPECIFIC.fullmatch(name)
    return found[1] if found and not is_interim(name) else name


def cited_word(name: str, genera: Container[str]) -> str:
    """`Aus` for `Aus Meigen, 1803`; and if it is one of `genera`, for `Aus L.` and `Aus (Bus)`. Otherwise ""."""
    found = _CITED.fullmatch(name) or _CITED.fullmatch(_AUTHORS.sub("", name[:300]))
    return found[1] if found and (found[1] in genera or name.rstrip(")")[-4:].isdigit()) else ""


def genus_and_tag(name: str, own: str, genera: Container[str]) -> tuple[str, str] | None:
    """The parts of `Aus Malaise12`, or of a bare BIN or `sp1` in its `own` genus, if that genus is one of `genera`."""
    if (found := _TAGGED.match(name)) and (genus := found[1] or own) in genera:
        return genus, found[2]
    return None


def is_hybrid(name: str) -> bool:
    return bool(re.search(f"{_HYBRID}| x | hybrid\\b", name))


def is_lone_word(name: str) -> bool:
    return bool(_LONE_WORD.fullmatch(name))


def seems_above_genus(name: str) -> bool:
    return bool(_ABOVE_GENUS.search(name))


def _spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
