"""What every format has in common: a header, letters, and sometimes fields of its own."""

type Fields = dict[str, str]
"""What a file says of a specimen, as written: names by rank, a `lineage` in one string, a `marker`, a `size`."""

type Entry = tuple[str, str, Fields | None, str]
"""A header, the letters as written, the fields, and any qualities. Where there are fields, the header is the id."""

INVALID = ord("!")

LEAST_QUALITY = 20
LEAST_TRUSTED = 80
"""The best so many bases of a read count however poor they are, or the better half of a shorter one."""

_BELOW = [bytes(byte < bar for byte in range(256)) for bar in range(33 + LEAST_QUALITY + 1)]
_MEANINGS = dict(zip("ACGTRYKMSWBDHVNUXI?-.~", "ACGTRYKMSWBDHVNTNNN---", strict=True))
_BASES = bytes(ord(_MEANINGS.get(chr(byte).upper(), "!")) if byte < 128 else INVALID for byte in range(256))


def dna(letters: str) -> bytes:
    """The sequence as a `Record` holds it, with `INVALID` for each character that is not DNA."""
    if not letters.isascii():
        letters = "".join(letters.split()).replace("\ufeff", "").encode("ascii", "namereplace").decode()
    return letters.encode().translate(_BASES, b" \t\n\r")


def doubts(qualities: str, length: int) -> bytes:
    """1 for each base of poor quality. Empty if there is none, or if all are alike, as dummy qualities are."""
    scores, trusted = qualities.strip().encode("ascii", "replace"), min(LEAST_TRUSTED, (length + 1) // 2)
    if len(scores) != length:
        return b""
    flags = scores.translate(_BELOW[-1])
    if flags.count(0) < trusted:
        flags = scores.translate(_BELOW[sorted(scores)[-trusted]])
    return flags if 1 in flags else b""


def fault_in(letters: str) -> str:
    """Why `dna` found some letters invalid."""
    if is_protein(letters):
        return "looks like protein, and barcodes are DNA or RNA: give the nucleotide sequences"
    if ">" in letters:
        return "has a '>' inside its sequence: put each header at the start of a line"
    stray = next(letter for letter in letters if INVALID in dna(letter))
    return f"has {stray!r} in its sequence, which is not an IUPAC nucleotide code"


def is_protein(letters: str) -> bool:
    """These five letters are a quarter of a typical protein and are no base."""
    return sum(map(letters.upper().count, "EFLPQ")) > max(2, len(letters) / 10)
