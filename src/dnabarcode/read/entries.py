"""What every format has in common: a header, letters, and sometimes fields of its own."""

type Fields = dict[str, str]
"""What a file says of a specimen, as written: names by rank, a `lineage` in one string, a `marker`, a `size`."""

type Entry = tuple[str, str, Fields | None, str]
"""A header, the letters as written, the fields, and any qualities. Where there are fields, the header is the id."""

INVALID = ord("!")

_MEANINGS = dict(zip("ACGTRYKMSWBDHVNUXI?-.~", "ACGTRYKMSWBDHVNTNNN---", strict=True))
_BASES = bytes(ord(_MEANINGS.get(chr(byte).upper(), "!")) if byte < 128 else INVALID for byte in range(256))


def dna(letters: str) -> bytes:
    """The sequence as a `Record` holds it, with `INVALID` for each character that is not DNA."""
    if not letters.isascii():
        letters = "".join(letters.split()).replace("\ufeff", "").encode("ascii", "namereplace").decode()
    return letters.encode().translate(_BASES, b" \t\n\r")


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
