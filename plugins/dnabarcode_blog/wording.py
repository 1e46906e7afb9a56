"""Diagnoses as a table, with a sentence for a manuscript."""

from collections.abc import Sequence
from typing import Any

from dnabarcode_blog.diagnosis import Combination, Diagnosis
from dnabarcode_blog.robustness import ROBUST
from dnabarcode_blog.text import Table, as_table, counted, listed


def diagnosis_table(diagnoses: Sequence[Diagnosis]) -> Table:
    return as_table(map(_record, diagnoses))


def summary(diagnoses: Sequence[Diagnosis]) -> str:
    robust, none = sum(each.robust for each in diagnoses), sum(not each.shortest for each in diagnoses)
    return (
        f"Diagnoses: {robust:,} robust, {len(diagnoses) - robust - none:,} fragile, {none:,} impossible. "
        f"Positions count the bases of {diagnoses[0].numbered_by}."
    )


def sentence(diagnosis: Diagnosis) -> str:
    if not (combination := diagnosis.longer):
        return ""
    states = [f"{'a gap' if state == '-' else state} at {position}" for _, position, state in combination.characters]
    what = f"the combination of {listed(states, None)}" if len(states) > 1 else states[0]
    text = (
        f"{diagnosis.taxon} ({counted(diagnosis.sequences, 'sequence')}) differs from all other taxa examined "
        f"({counted(diagnosis.others, 'sequence')}) by {what} (positions as in {diagnosis.numbered_by})"
    )
    if combination.unread:
        text += f"; some of these sites were not read in {combination.unread:,} of its sequences"
    if diagnosis.set_aside:
        aside = counted(len(diagnosis.set_aside), "short, unaligned or incompletely identified sequence")
        text += f"; {aside} went unexamined"
    return f"{text}."


def reason(diagnosis: Diagnosis) -> str:
    """Why there is no diagnosis, or no robust one."""
    if diagnosis.longer:
        return "" if diagnosis.robust else f"No combination was found that survives {ROBUST}% of simulated data sets."
    if not diagnosis.sequences:
        return "None of its sequences aligns to the rest."
    if not diagnosis.obstacles:
        return "There is no sequence of another taxon to compare it with."
    ids, taxa = zip(*diagnosis.obstacles, strict=True)
    return (
        f"No state that is fixed in {diagnosis.taxon}, and read in most of its sequences, is seen to differ in "
        f"{counted(len(ids), 'sequence')} of {listed(list(dict.fromkeys(taxa)))}: {listed(ids)}."
    )


def _record(diagnosis: Diagnosis) -> dict[str, Any]:
    return {
        "taxon": diagnosis.taxon,
        "rank": diagnosis.rank,
        "status": "robust" if diagnosis.robust else "fragile" if diagnosis.shortest else "none",
        "sequences": diagnosis.sequences,
        "other_sequences": diagnosis.others,
        "numbered_by": diagnosis.numbered_by,
        **_cells("shortest", diagnosis.shortest),
        "proven_shortest": diagnosis.proven if diagnosis.shortest else None,
        **_cells("longer", diagnosis.longer),
        "sentence": sentence(diagnosis),
        "reason": reason(diagnosis),
        "set_aside": diagnosis.set_aside,
    }


def _cells(name: str, combination: Combination | None) -> dict[str, Any]:
    keys = [f"{name}_{part}" for part in ("columns", "positions", "robustness", "relatives")]
    if not combination:
        return dict.fromkeys(keys)
    values = (
        " ".join(f"{site}={state}" for site, _, state in combination.characters),
        " ".join(f"{position}={state}" for _, position, state in combination.characters),
        int(combination.robustness),
        [f"{taxon}: {' '.join(states)}" for taxon, states in combination.relatives.items()],
    )
    return dict(zip(keys, values, strict=True))
