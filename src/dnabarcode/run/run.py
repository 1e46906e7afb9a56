"""What a job may use."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, cast

from dnabarcode.errors import UsageError
from dnabarcode.plugin.contracts import Classifier, Encoder, Model
from dnabarcode.plugin.options import build_options
from dnabarcode.plugin.registry import Registry
from dnabarcode.run.checkpoints import Checkpoints
from dnabarcode.run.executors import Executor, Threads
from dnabarcode.run.monitor import Monitor
from dnabarcode.settings import Device, Settings


def usable_cores() -> int:
    return os.process_cpu_count() or 1


@dataclass(frozen=True)
class Run:
    """The machine, the user and the plugins, as one job sees them."""

    threads: int = field(default_factory=usable_cores)
    device: Device = "auto"
    cluster: Executor | None = None
    monitor: Monitor = field(default_factory=Monitor)
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    settings: Settings = field(default_factory=Settings)
    registry: Registry = field(default_factory=Registry)
    used: dict[tuple[str, str], Any] = field(default_factory=dict)
    """The options of each plugin built so far, by kind and name: the trained file records them."""

    def __post_init__(self) -> None:
        if self.threads < 1:
            raise UsageError(f"threads is at least 1, not {self.threads}")

    def map[S, T, R](
        self, work: Callable[[S, T], R], shared: S, items: Iterable[T], *, alone: bool = False
    ) -> Iterator[R]:
        """`work(shared, item)` for each item, in order, on the cluster if there is one and else on threads.

        For a cluster, `work` must be a module's function, and `shared`, items and results must pickle; `shared`
        goes to each worker once. Work that uses a whole machine or GPU by itself sets `alone`.
        """
        return (self.cluster or Threads(self.threads)).map(work, shared, items, alone=alone)

    @property
    def local(self) -> Run:
        """This run without its cluster, for work that is not worth sending."""
        return replace(self, cluster=None)

    def encoder(self, name: str) -> Encoder:
        return cast(Encoder, self._build("encoder", name))

    def model(self, name: str) -> Model:
        return cast(Model, self._build("model", name))

    def classifier(self, name: str) -> Classifier:
        return cast(Classifier, self._build("classifier", name, self))

    def _build(self, kind: str, name: str, *arguments: object) -> object:
        spec = self.registry.find(kind, name).item
        options = self.used[kind, name] = build_options(spec, self.settings.options.get(name, {}))
        return spec.load()(options, *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        """On a worker, a run is silent, and has that machine's cores and plugins."""
        return _on_worker, (self.device, self.settings)


def _on_worker(device: Device, settings: Settings) -> Run:
    return Run(device=device, settings=settings)
