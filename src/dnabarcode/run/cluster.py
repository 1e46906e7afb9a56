"""The executor for an existing Dask cluster. It only connects: nothing here listens on a port."""

import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from dnabarcode.errors import BarcodeError
from dnabarcode.run.executors import in_order
from dnabarcode.run.monitor import Monitor

CONNECT_SECONDS = 4
_WHOLE_WORKER = threading.Lock()


@contextmanager
def connect(address: str, monitor: Monitor) -> Iterator[Cluster]:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # Its failures reach us as exceptions.
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BarcodeError(
            f"cannot reach a Dask scheduler at {address}: check the address, and that it runs"
        ) from error
    try:
        if not client.nthreads():
            monitor.note(f"Waiting for a worker to join {address}.")
            client.wait_for_workers(1)
        yield Cluster(client, address)
    finally:
        client.close()


class Cluster:
    def __init__(self, client: Client, address: str) -> None:
        self.client = client
        self.address = address

    def map[S, T, R](
        self, work: Callable[[S, T], R], shared: S, items: Iterable[T], *, alone: bool = False
    ) -> Iterator[R]:
        name = f"dnabarcode-{uuid.uuid4().hex}"
        try:
            threads = self.client.nthreads()
            self.client.register_plugin(_Parcel(shared), name=name)
            futures = (self.client.submit(_work, name, work, _Sealed(item), alone, pure=False) for item in items)
            yield from in_order(futures, ahead=max(2 * len(threads) if alone else 4 * sum(threads.values()), 2))
        except KilledWorker as error:
            raise BarcodeError(f"workers of {self.address} keep dying on one task: give them more memory") from error
        except (CancelledError, ConnectionError, TimeoutError) as error:
            raise BarcodeError(f"lost the scheduler at {self.address}") from error
        finally:
            with suppress(Exception):  # The scheduler may be gone, and the first error is the one to report.
                self.client.unregister_worker_plugin(name)


class _Parcel(WorkerPlugin):  # type: ignore[misc]
    """What all tasks share. The scheduler hands it once to each worker, one that joins or restarts later too."""

    def __init__(self, shared: object) -> None:
        self.packed = pickle.dumps(shared, protocol=5)

    def setup(self, worker: object) -> None:
        self.shared = pickle.loads(self.packed)
        del self.packed


class _Sealed:
    """Keeps Dask from searching an item for tasks of its own."""

    def __init__(self, item: object) -> None:
        self.item = item


def _work[R](name: str, work: Callable[[Any, Any], R], sealed: _Sealed, alone: bool) -> R:
    with _WHOLE_WORKER if alone else nullcontext():
        return work(get_worker().plugins[name].shared, sealed.item)
