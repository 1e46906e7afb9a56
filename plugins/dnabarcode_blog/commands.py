"""`barcode rules` and `barcode diagnose`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from dnabarcode.api import Settings, UsageError, check_outputs, cli, text_output, write_rows
from dnabarcode_blog.options import Options


def rules(
    data: cli.Data = None,
    *,
    beta: Annotated[int, Option(help="Sites to select for each species.")] = Options.beta,
    ratio: Annotated[
        float | None,
        Option("--lambda", help="How many times commoner in its class a base must be to count; by default, chosen."),
    ] = None,
    shared_sites: Annotated[bool, Option("--shared-sites", help="Select one panel of sites for all species.")] = False,
    spare: Annotated[int, Option(help="Literals that a clause may add to the fewest, to be safer.")] = Options.spare,
    effort: Annotated[float, Option(help="Scales the solver's limit in site selection.")] = Options.effort,
    testing: cli.Testing,
    labels: cli.Labels,
    output: cli.Output = None,
    predictions: Annotated[Path | None, Option(help="Also write a table of the test specimens.")] = None,
    json_path: cli.Json = None,
    report: cli.Report,
    seed: cli.Seed = Settings.seed,
    machine: cli.Machine,
) -> None:
    """Learn a logic formula for each species, and test the formulas on held-out specimens."""
    try:
        options = Options(beta, ratio, shared_sites, spare, effort)
    except ValueError as error:
        raise UsageError(f"--{error}") from None
    if not testing.wanted and (predictions or testing.repeats != 1):
        raise UsageError("--predictions and --repeats need a test: add --test, --split or --folds")
    data = cli.given_or_piped(data, "rules reference.fasta --beta 20")
    inputs = [data, testing.test, labels.taxonomy]
    check_outputs([output, predictions, json_path, report.path], inputs)
    piped = sum(str(path) == "-" for path in (output, predictions, json_path))
    if piped > 1:
        raise UsageError("only one of --output, --predictions and --json can be standard output")

    from dnabarcode_blog import rule_tables
    from dnabarcode_blog.study import study_rules

    with machine.run() as run:
        reference = labels.read(data, run)
        study = study_rules(reference, options, testing.protocol(labels, run) if testing.wanted else None, seed, run)
    if json_path:
        with text_output(json_path) as out:
            print(json.dumps(rule_tables.as_json(study), indent=2, ensure_ascii=False), file=out)
    if predictions:
        with text_output(predictions) as out:
            write_rows(out, *rule_tables.prediction_table(study))
    if output or not piped:
        with text_output(output) as out:
            write_rows(out, *rule_tables.formula_table(study))
    rule_tables.summarise(study, run.monitor)
    if report.path:
        from dnabarcode_blog.page import rules_page

        report.write(rules_page(study), inputs)


def diagnose(
    data: cli.Data = None,
    *,
    taxon: Annotated[
        list[str] | None, Option(help="A species or higher taxon to diagnose; by default, every species.")
    ] = None,
    number_by: Annotated[
        str | None, Option(metavar="REFERENCE_ID", help="Number sites by this sequence; by default, the longest.")
    ] = None,
    divergence: Annotated[
        float | None,
        Option(help="Percent change in unsampled haplotypes; by default 1 in a species, 3 above."),
    ] = None,
    labels: cli.Labels,
    output: cli.Output = None,
    seed: cli.Seed = Settings.seed,
    machine: cli.Machine,
) -> None:
    """Write molecular diagnoses for the descriptions of species or higher taxa."""
    if divergence is not None and not 0 <= divergence <= 20:
        raise UsageError(f"--divergence is a percentage from 0 to 20, not {divergence:g}")
    data = cli.given_or_piped(data, "diagnose reference.fasta --taxon 'Aus bus'")
    check_outputs([output], [data, labels.taxonomy])

    from dnabarcode_blog.diagnosis import diagnose_taxa
    from dnabarcode_blog.wording import diagnosis_table, summary

    with machine.run() as run:
        diagnoses = diagnose_taxa(labels.read(data, run), taxon or [], number_by, divergence, seed, run)
    with text_output(output) as out:
        write_rows(out, *diagnosis_table(diagnoses))
    run.monitor.note(summary(diagnoses))
