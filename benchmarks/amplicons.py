"""COI amplicons with and without their primers, tags and adapter, cut from specimens that the library is not given.

amplicons.py REFERENCE...
"""

import argparse
import re
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement

from dnabarcode import api
from narrow_libraries import calls, held_out
from novel_genera import folds

PRIMERS = {
    "mlCOIintF, jgHCO2198": ("GGWACWGGWTGAACWGTWTAYCCYCC", "TANACYTCNGGRTGNCCRAARAAYCA", 313),
    "fwhF2, fwhR2n": ("GGDACWGGWTGAACWGTWTAYCCHCC", "GTRATWGCHCCDGCTARWACWGG", 205),
    "ZBJ-ArtF1c, ZBJ-ArtR2c": ("AGATATTGGAACWTTATATTTTATTTTTGG", "WACTAATCAATTWCCAAATCCTCC", 157),
}
"""Forward, reverse, and the length between them."""
MISFITS = 3
TAG, ADAPTER, CYCLES = "N" * 8, "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG", 250
UNLISTED = patch("dnabarcode.place.library.published_ends", lambda reads: np.zeros((len(reads), 2), int))
"""Takes the published primers for ones that `barcode` has not heard of."""


def site(template: str, primer: str) -> int | None:
    """Where a primer fits best, if it fits."""
    windows = np.lib.stride_tricks.sliding_window_view(np.array(list(template)), len(primer))
    misfits = sum(~np.isin(windows[:, i], list(ambiguous_dna_values[base])) for i, base in enumerate(primer))
    return int(misfits.argmin()) if misfits.min() <= MISFITS else None


def insert(template: str, forward: str, reverse: str, length: int) -> str:
    """One primer's site is enough: the other often lies outside the barcode."""
    if len(template) < length:
        return ""
    start = site(template, forward)
    stop = site(template, reverse_complement(reverse)) if start is None else start + len(forward) + length
    return template[stop - length : stop] if stop and length <= stop <= len(template) else ""


def forms(insert: str, forward: str, reverse: str, random: np.random.Generator) -> dict[str, str]:
    """Each degenerate base is drawn at random. PCR favours those that fit, so real primers differ less."""
    primed = forward + insert + reverse_complement(reverse)
    written = {"trimmed": insert, "primers": primed, "tags": TAG + primed + TAG, "raw": (primed + ADAPTER)[:CYCLES]}
    return {
        form: re.sub("[^ACGT]", lambda base: random.choice(list(ambiguous_dna_values[base[0]])), read)
        for form, read in written.items()
    }


def split(reference: api.Reference) -> tuple[api.Reference, list[tuple[str, tuple[str, ...]]]]:
    """A library, and specimens: one of each of its species that had two, and those of species that it lacks."""
    library, novel = folds(reference)[0]
    library, known = held_out(library)
    parts = known, novel
    specimens = [(s.decode(), of) for part in parts for s, of in zip(part.sequences, part.lineages, strict=True)]
    return library, [each for each in specimens if "-" not in each[0]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("references", nargs="+", type=Path)
    print("reference", "primers", "form", "known reads", "recall", "called novel", "wrong", sep="\t")
    for path in parser.parse_args().references:
        library, specimens = split(api.read_reference(path))
        trained, species, random = api.train(library), set(library.lineages), np.random.default_rng(0)
        for name, (*pair, length) in PRIMERS.items():
            inserts = [(found, of) for template, of in specimens if (found := insert(template, *pair, length))]
            reads = [forms(found, *pair, random) for found, _ in inserts]
            known = np.array([of in species for _, of in inserts])
            for form in [*reads[0], "unlisted"]:
                with UNLISTED if form == "unlisted" else nullcontext():
                    given = calls(trained, [read.get(form, read["primers"]).encode() for read in reads])
                status = np.array([call.status for call in given])
                right = np.array([call.lineage == of for call, (_, of) in zip(given, inserts, strict=True)])
                named = status == "assigned"
                shares = (named & right)[known].mean(), (status == "novel")[known].mean(), 1 - right[named].mean()
                print(path, name, form, known.sum(), *(f"{100 * share:.1f}" for share in shares), sep="\t", flush=True)
