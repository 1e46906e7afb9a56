"""Plant wrong labels in real libraries, and count how many of them `barcode audit` finds.

    python benchmarks/mislabels.py DATA [--library NAME]... [--seed N]

DATA holds `libraries/NAME/reference.fasta.gz`.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from dnabarcode import api

SHARE = 0.01
HEADER = (
    *("library", "wrong label", "planted", "flagged", "flagged before", "recall", "precision", "precision of new"),
    *("true name given", "planted with a twin", "recall with a twin", "seconds"),
)


def planted(reference, kind, random):
    """The reference with wrong labels, and the true lineage of each id that got one."""
    species = sorted({lineage for lineage in reference.lineages if lineage[-1]})
    pools = defaultdict(list)
    depth = -1 if kind == "congener" else 0
    for lineage in species:
        pools[lineage[:depth]].append(lineage)
    eligible = [i for i, lineage in enumerate(reference.lineages) if lineage[-1] and len(pools[lineage[:depth]]) > 1]
    lineages, truth = list(reference.lineages), {}
    for i in random.choice(eligible, round(SHARE * len(reference)), replace=False):
        truth[reference.ids[i]] = true = lineages[i]
        others = [lineage for lineage in pools[true[:depth]] if lineage != true]
        lineages[i] = others[random.integers(len(others))]
    return replace(reference, lineages=lineages), truth


def flagged(reference, run):
    """The likelier name of each id that the audit doubts, and the seconds that it took."""
    start = time.perf_counter()
    findings = api.audit(reference, run=run).of("mislabel")
    return {each.id: each.other_taxon for each in findings}, time.perf_counter() - start


def percent(part, whole):
    return f"{100 * len(part) / max(len(whole), 1):.1f}"


def figures(reference, truth, flags, before):
    """`before` holds the flags of the library as it came, many of which are real mistakes."""
    sizes = Counter(reference.lineages)
    found = truth.keys() & flags.keys()
    twinned = {id for id, lineage in truth.items() if sizes[lineage] > 1}
    named = [id for id in found if flags[id] == truth[id][-1]]
    return (
        *(len(truth), len(flags), len(before)),
        *(percent(found, truth), percent(found, flags), percent(found, flags.keys() - (before.keys() - found))),
        *(percent(named, found), len(twinned), percent(found & twinned, twinned)),
    )


def rows(data, names, seed, run):
    for name in names:
        reference = api.read_reference(data / "libraries" / name / "reference.fasta.gz")
        before, _ = flagged(reference, run)
        for kind in ("any species", "congener"):
            wrong, truth = planted(reference, kind, np.random.default_rng(seed))
            flags, seconds = flagged(wrong, run)
            yield name, kind, *figures(reference, truth, flags, before), f"{seconds:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--library", action="append")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    names = given.library or ["insects-coi", "finland-coi"]
    api.write_rows(sys.stdout, HEADER, rows(given.data, names, given.seed, api.Run(threads=given.threads)))


if __name__ == "__main__":
    main()
