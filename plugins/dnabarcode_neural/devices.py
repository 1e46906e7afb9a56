"""Where networks run, and how much room there is."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
import torch

from dnabarcode.api import BarcodeError, UsageError

CPU = torch.device("cpu")


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind in present if present[kind]))
    if not present[name]:
        raise UsageError(f"--device {name}: torch {torch.__version__} finds no such device here; use --device cpu")
    return torch.device(name)


def device_for(name: str, need: int) -> torch.device:
    """As `choose_device`, but `auto` passes over a GPU that does not work, or that lacks `need` bytes."""
    device = choose_device(name)
    if name != "auto":
        return device
    with suppress(BarcodeError):
        if need <= free_memory(device):
            return device
    return CPU


def free_memory(device: torch.device) -> int:
    if device.type == "cuda":
        try:
            torch.ones(1, device=device)  # Fails on a card that is full, or too old for this build of torch.
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            raise BarcodeError(f"the GPU cannot be used ({cause}); use --device cpu") from error
        torch.cuda.empty_cache()  # What an earlier training left in torch's cache is free too.
        return torch.cuda.mem_get_info(device)[0]
    free: int = psutil.virtual_memory().available
    return min(free, torch.mps.recommended_max_memory()) if device.type == "mps" else free


def fitting(room: int, each: int) -> int:
    """How many members to train at once in `room` bytes."""
    return max(1, int(0.8 * room) // each)


@contextmanager
def computing(device: torch.device, threads: int, advice: str) -> Iterator[None]:
    """Use `threads` threads, and turn a lack of memory into a message that ends in `advice`."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        # Only CUDA has an exception of its own; the CPU and MPS allocators say it in words.
        worded = any(words in str(error) for words in ("out of memory", "DefaultCPUAllocator"))
        if not (worded or isinstance(error, torch.OutOfMemoryError | MemoryError)):
            raise
        raise BarcodeError(f"out of memory on the {device.type} device: {advice}") from error
    finally:
        torch.set_num_threads(before)
