"""Options that several commands share, each group a dataclass.

A command's parameter that is annotated with a group stands for all of the group's options.
"""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, is_dataclass, replace
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Argument, Option

from dnabarcode.cli.terminal import Terminal
from dnabarcode.errors import UsageError
from dnabarcode.evaluation.protocol import DEFAULT_FOLDS, Protocol
from dnabarcode.read.records import Reference
from dnabarcode.run.run import Run, usable_cores
from dnabarcode.settings import DEFAULT_CLASSIFIER, DEFAULT_SEED, Device, Recipe, Settings

Data = Annotated[Path | None, Argument(help="Labelled sequences; - or a pipe is standard input.", show_default=False)]
Output = Annotated[Path | None, Option("--output", "-o", help="Write here instead of to standard output.")]
Json = Annotated[Path | None, Option("--json", help="Also write the figures as JSON.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="Seed of every random choice.")]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer should see it: with each group spread into its options."""
    hints = get_type_hints(command, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if isinstance(hint, type) and is_dataclass(hint)}
    parameters = [
        member.replace(kind=member.KEYWORD_ONLY)
        for name, parameter in inspect.signature(command, eval_str=True).parameters.items()
        for member in (inspect.signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]

    @functools.wraps(command)
    def spread(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in inspect.signature(group).parameters})
        command(**given)

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


def given_or_piped(path: Path | None, example: str) -> Path:
    """The path, or standard input if something is piped there; otherwise an error with a line to copy."""
    if path is None and (sys.stdin is None or sys.stdin.isatty() or not sys.stdin.buffer.peek(1)):  # type: ignore[union-attr]
        raise UsageError(f"no sequences were given; try: barcode {example}")
    return path or Path("-")


@dataclass(frozen=True)
class Labels:
    """How to read a reference."""

    taxonomy: Annotated[Path | None, Option(help="A table of lineages by id, if the headers have none.")] = None
    label_pattern: Annotated[
        str | None, Option(metavar="REGEX", help="A regular expression for headers, with named groups.")
    ] = None
    keep_interim: Annotated[bool, Option("--keep-interim", help="Count names like 'Aus sp. 2' as species.")] = False
    marker: Annotated[
        str | None, Option(metavar="NAME", help="Markers to keep: NAME, A,B or all. By default, the commonest.")
    ] = None

    def read(self, path: Path, run: Run) -> Reference:
        """Read a reference, and tell the user how it was understood."""
        from dnabarcode.read.reference import read_reference
        from dnabarcode.read.source import size_of

        with run.monitor.progress(f"Reading {path.name}", size_of(path)) as advance:
            reference = read_reference(path, **vars(self), advance=advance)
        lineages = set(reference.lineages)
        example = next((i for i, lineage in enumerate(reference.lineages) if lineage[-1]), 0)
        names = zip(reference.ranks, reference.lineages[example], strict=True)
        run.monitor.note(
            f"{reference.source}: {len(reference):,} references of {sum(bool(each[-1]) for each in lineages):,} "
            f"taxa at {reference.ranks[-1]} rank; labels read as {reference.convention}."
        )
        run.monitor.note(f"  {reference.ids[example]} is {', '.join(f'{rank} {name}' for rank, name in names if name)}")
        for reason, count in reference.set_aside.items():
            run.monitor.note(f"  Set aside {count:,}: {reason}")
        for note in reference.notes:
            run.monitor.note(f"  {note}")
        return reference


@dataclass(frozen=True)
class Machine:
    """Where to run."""

    threads: Annotated[int | None, Option(min=1, metavar="N", help="Threads to use; by default one for each core.")] = (
        None
    )
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the work over the Dask cluster at this address.")
    ] = None

    @contextmanager
    def run(self) -> Iterator[Run]:
        run = Run(threads=self.threads or usable_cores(), monitor=Terminal())
        with ExitStack() as stack:
            if self.scheduler:
                try:
                    from dnabarcode.run.cluster import connect
                except ImportError as error:
                    raise UsageError("--scheduler needs Dask: install barcode with its extra `cluster`") from error
                run = replace(run, cluster=stack.enter_context(connect(self.scheduler, run.monitor)))
            yield run


@dataclass(frozen=True)
class Hardware(Machine):
    """Where to run, for commands that may use networks."""

    device: Annotated[Device, Option(help="Where networks run.")] = "auto"

    @contextmanager
    def run(self) -> Iterator[Run]:
        with super().run() as run:
            yield replace(run, device=self.device)


Assignments = Annotated[list[str] | None, Option("--set", metavar="NAME.OPTION=VALUE", help="Set a plugin's option.")]


def parse_assignments(assignments: list[str] | None) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        plugin, _, option = key.strip().rpartition(".")
        if not (equals and plugin and option):
            raise UsageError(f"--set takes NAME.OPTION=VALUE, not '{assignment}'; `barcode plugins` lists the options")
        options.setdefault(plugin, {})[option] = value.strip()
    return options


@dataclass(frozen=True)
class Training:
    """What to train."""

    classifier: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"A classifier; several are fused. By default, {DEFAULT_CLASSIFIER}."),
    ] = None
    encoder: Annotated[str | None, Option(metavar="NAME", help="How networks and the like see a sequence.")] = None
    model: Annotated[
        list[str] | None, Option(metavar="NAME[:ENCODER]", help="A network to train an ensemble of; several are fused.")
    ] = None
    members: Annotated[int | None, Option(min=1, metavar="N", help="Networks in each ensemble.")] = None
    epochs: Annotated[int | None, Option(min=1, metavar="N", help="Passes over the references.")] = None
    recipe: Annotated[Recipe, Option(help="The training schedule: quick, or exactly the 2024 paper's.")] = "default"
    assignments: Assignments = None
    seed: Seed = DEFAULT_SEED

    @property
    def settings(self) -> Settings:
        return Settings(
            classifiers=tuple(self.classifier or ()),
            encoder=self.encoder,
            models=tuple(self.model or ()),
            members=self.members,
            epochs=self.epochs,
            recipe=self.recipe,
            options=parse_assignments(self.assignments),
            seed=self.seed,
        )


@dataclass(frozen=True)
class Testing:
    """What to test on."""

    test: Annotated[Path | None, Option(help="Test on these labelled sequences.")] = None
    folds: Annotated[
        int | None, Option(metavar="K", help=f"Cross-validate with this many folds, such as {DEFAULT_FOLDS}.")
    ] = None
    split: Annotated[float | None, Option(metavar="SHARE", help="Test on this share of each species, such as 0.2.")] = (
        None
    )
    repeats: Annotated[int, Option(metavar="N", help="Repeat the test with other seeds.")] = 1

    @property
    def wanted(self) -> bool:
        return (self.test, self.folds, self.split) != (None, None, None)

    def protocol(self, labels: Labels, run: Run) -> Protocol:
        return Protocol(labels.read(self.test, run) if self.test else None, self.folds, self.split, self.repeats)
