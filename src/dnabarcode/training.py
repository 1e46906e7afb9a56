"""From labelled references to a trained library."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from dnabarcode import __version__
from dnabarcode.decide.novelty import Novelty
from dnabarcode.errors import BarcodeError
from dnabarcode.place.library import Library
from dnabarcode.place.probes import make_probes
from dnabarcode.plugin.choice import chosen_classifiers
from dnabarcode.read.records import Reference
from dnabarcode.run.run import Run
from dnabarcode.score.rehearsal import rehearse
from dnabarcode.settings import Settings
from dnabarcode.trained import Fitted, Trained


def train(reference: Reference, settings: Settings | None = None, run: Run | None = None) -> Trained:
    """Index a reference, train the classifiers that the settings name, and calibrate them on it."""
    run = run or Run()
    settings = settings or Settings()
    settings = _plain(replace(settings, classifiers=chosen_classifiers(settings, run.registry)))
    checksum = _checksum(reference)
    scope = f"{__version__} {checksum} {json.dumps(asdict(settings), sort_keys=True)}"
    run = replace(run, settings=settings, used={}, checkpoints=run.checkpoints.within(scope))
    classifiers = {name: run.classifier(name) for name in settings.classifiers}
    if not any(lineage[-1] for lineage in reference.lineages):
        raise BarcodeError(f"{reference.source}: no reference is named to {reference.ranks[-1]}")

    library = Library.build(reference, run, columns=any(each.needs_columns for each in classifiers.values()))
    library.check_columns(reference.source, run)
    probes = make_probes(library, run)
    data = replace(library.training_set(), probes=probes)
    states = {name: classifier.fit(data) for name, classifier in classifiers.items()}
    uncalibrated = [name for name, classifier in classifiers.items() if not classifier.calibrated]
    reliability = rehearse(uncalibrated, library, run) if uncalibrated else {}
    fitted = tuple(Fitted(name, state, reliability.get(name)) for name, state in states.items())

    if unused := set(settings.options) - {name for _, name in run.used}:
        run.monitor.note(f"Nothing used the options of {', '.join(sorted(unused))}.")
    resolved = replace(settings, options={name: asdict(options) for (_, name), options in run.used.items()})
    return Trained(library, fitted, Novelty.fit(library, probes), resolved, _provenance(reference, checksum, run))


def _plain(settings: Settings) -> Settings:
    """As a trained file holds them: a number from NumPy, as a loop over `arange` gives, becomes Python's."""
    return Settings.restored(json.loads(json.dumps(asdict(settings), default=lambda value: value.tolist())))


def _checksum(reference: Reference) -> str:
    """Of the records, whatever their order and the file's format."""
    total = 0
    for name, sequence, lineage in zip(reference.ids, reference.sequences, reference.lineages, strict=True):
        total += int.from_bytes(hashlib.sha256("\t".join((name, *lineage, "")).encode() + sequence).digest())
    return f"{total % 2**256:064x}"


def _provenance(reference: Reference, checksum: str, run: Run) -> dict[str, Any]:
    offers = {(kind, name): run.registry.find(kind, name) for kind, name in run.used}
    plugins = [
        {"kind": kind, "name": name, "package": offer.plugin, "version": offer.version}
        for (kind, name), offer in offers.items()
    ]
    return {"version": __version__, "reference": Path(reference.source).name, "checksum": checksum, "plugins": plugins}
