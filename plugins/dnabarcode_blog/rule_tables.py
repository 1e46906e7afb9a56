"""A study of rules as tables, as JSON and as a summary for the terminal."""

from collections.abc import Iterator
from dataclasses import asdict
from statistics import median
from typing import Any

from dnabarcode.api import Monitor, cli, confusions
from dnabarcode_blog.results import FIGURES, Study
from dnabarcode_blog.text import Table, as_table, listed

SHOWN = 10
TITLES = {
    "training_error": "strict training error",
    "strict_error": "strict test error",
    "accuracy": "best-guess accuracy",
    "f1": "macro F1",
    "euc": "EUC",
}


def formula_table(study: Study) -> Table:
    return as_table(_formulas(study))


def prediction_table(study: Study) -> Table:
    return as_table(
        record | {"training_specimens": study.trials[record["split"] - 1].covered.get(record["predicted"], [])}
        for record in _predictions(study)
    )


def as_json(study: Study) -> dict[str, Any]:
    lengths, test_usage = study.clause_lengths, study.test_usage
    found = {
        "options": {name.replace("ratio", "lambda"): value for name, value in asdict(study.options).items()},
        "columns": study.width,
        "median_literals": median(lengths) if lengths else None,
        "rules": [
            record | {"clauses": [list(map(str, clause)) for clause in rule.formula.clauses]}
            for record, rule in zip(_formulas(study), study.rules, strict=True)
        ],
        "sites": [
            {"site": site, "formulas": study.usage[site], "test_formulas": test_usage[site]}
            for site in sorted(study.usage | test_usage)
        ],
    }
    if not study.trials:
        return dict.fromkeys(FIGURES) | {"training_error": study.training_error} | found
    return {
        **{name: study.figure(name).mean for name in FIGURES},
        "deviation": {name: study.figure(name).deviation for name in FIGURES},
        "protocol": study.protocol,
        "tested": study.outcomes.total(),
        "left_out": sum(trial.left_out for trial in study.trials),
        **found,
        "confusions": [
            dict(zip(("species", "guess", "specimens"), row, strict=True)) for row in confusions(study.outcomes)
        ],
        "predictions": list(_predictions(study)),
        "splits": [trial.figures | {"training_specimens": trial.covered} for trial in study.trials],
    }


def summarise(study: Study, monitor: Monitor) -> None:
    rules, say = study.rules, monitor.note
    if lengths := study.clause_lengths:
        say(
            f"{sum(bool(rule.formula.clauses) for rule in rules):,} of {len(rules):,} species have a formula, with a "
            f"median of {median(lengths):g} literals a clause; strict training error {study.training_error:.2f}%."
        )
        usage = study.test_usage or study.usage
        most = sorted(usage, key=lambda site: (-usage[site], site))[:SHOWN]
        say(f"Sites in most formulas: {', '.join(f'v{site} ({usage[site]})' for site in most)}.")
    if study.options.shared_sites:
        panel = rules[0].selection
        proof = "proven optimal" if panel.optimal else f"bound {panel.bound}, not proven optimal"
        say(f"Shared sites (alpha {panel.alpha}, {proof}): {' '.join(map(str, panel.sites))}")
    else:
        alphas, proven = [rule.selection.alpha for rule in rules], sum(rule.selection.optimal for rule in rules)
        say(f"Alpha runs from {min(alphas)} to {max(alphas)}, and is proven optimal for {proven:,} species.")
    troubled = sorted((rule for rule in rules if rule.status != "separated"), key=lambda rule: rule.status)
    for rule in troubled[:SHOWN]:
        trouble = "cannot be separated" if rule.status == "inseparable" else "is only partly separated"
        where = " at the shared sites" * study.options.shared_sites
        cause = f" from {listed(rule.collides_with)}{where}" if rule.collides_with else ": too few sites are known"
        say(f"{rule.species} {trouble}{cause}.")
    if len(troubled) > SHOWN:
        say(f"The table names {len(troubled) - SHOWN:,} more such species.")
    if short := [name for rule in rules for name in rule.short]:
        say(f"Set aside for covering too few sites: {listed(short)}.")
    if study.trials:
        _summarise_tests(study, monitor)


def _summarise_tests(study: Study, monitor: Monitor) -> None:
    holding = [len(each.holding) for trial in study.trials for each in trial.predictions]
    monitor.note(
        f"Tested {len(holding):,} specimens ({study.protocol}): no formula holds for {holding.count(0):,}, "
        f"and several for {sum(count > 1 for count in holding):,}."
    )
    if left_out := sum(trial.left_out for trial in study.trials):
        monitor.note(f"{left_out:,} left out, their species being absent from training.")
    cli.show_table(
        ["figure (%)", "mean", "deviation"], [(title, *study.figure(name)) for name, title in TITLES.items()]
    )
    if confused := confusions(study.outcomes)[:SHOWN]:
        cli.show_table(["species", "taken for", "specimens"], [(a, b or "no match", n) for a, b, n in confused])


def _formulas(study: Study) -> Iterator[dict[str, Any]]:
    for species, rule in enumerate(study.rules):
        tested = study.test_coverage(species)
        yield {
            "species": rule.species,
            "formula": str(rule.formula),
            "status": rule.status,
            "specimens": rule.coverage.own,
            "coverage": rule.coverage.covered,
            "correct_coverage": rule.coverage.correct_share,
            "wrong_coverage": rule.coverage.wrong_share,
            "test_correct_coverage": tested.correct_share,
            "test_wrong_coverage": tested.wrong_share,
            "alpha": rule.selection.alpha,
            "bound": rule.selection.bound,
            "optimal": rule.selection.optimal,
            "lambda": rule.ratio,
            "selected_sites": rule.selection.sites,
            "collides_with": rule.collides_with,
            "set_aside": rule.colliding + rule.short,
        }


def _predictions(study: Study) -> Iterator[dict[str, Any]]:
    for split, trial in enumerate(study.trials, 1):
        for prediction in trial.predictions:
            yield {"split": split, **vars(prediction), "strictly_right": prediction.strictly_right}
