"""Arrays and JSON in one safetensors file, with a checksum. Opening one runs no code."""

import json
import mmap
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save, save_file

from dnabarcode.arrays import Arrays
from dnabarcode.errors import BarcodeError
from dnabarcode.write.files import is_stream, replacing

_KEY = "dnabarcode"
_TYPES = {"BOOL": "?", "U8": "u1", "I8": "i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4"}
_TYPES |= {"U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8"}


def write_container(path: Path, arrays: Arrays, values: dict[str, Any]) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    arrays[_KEY] = np.frombuffer(json.dumps(values, ensure_ascii=False).encode(), np.uint8)
    if is_stream(path):  # `save_file` would put a file in its place.
        path.write_bytes(save(arrays, {_KEY: _checksum(arrays)}))
        return
    with replacing(path) as temporary:
        temporary.touch()
        mode = temporary.stat().st_mode  # safetensors makes its files private; ours follow the umask.
        try:
            save_file(arrays, temporary, {_KEY: _checksum(arrays)})
        except SafetensorError as error:
            raise OSError(str(error)) from error
        temporary.chmod(mode)


def is_container(path: Path) -> bool:
    """Whether a file starts as one of ours, whole or not."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return starts_as_container(file.read(64))


def starts_as_container(head: bytes) -> bool:
    return head.startswith(f'{{"__metadata__":{{"{_KEY}"'.encode(), 8)


def read_container(path: Path) -> tuple[Arrays, dict[str, Any]]:
    """The arrays are mapped, not copied; a change to one stays in memory."""
    with path.open("rb") as file:
        if not is_container(path):
            raise BarcodeError(
                f"{path} is not a trained file: unpack it if it is packed, or make one with `barcode train`"
            )
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    damaged = BarcodeError(f"{path} is damaged or cut short: copy it again, or train again")
    try:
        with safe_open(path, "numpy") as checked:
            checksum = checked.metadata()[_KEY]
    except SafetensorError as error:
        raise damaged from error
    start = 8 + int.from_bytes(mapped[:8], "little")
    arrays: Arrays = {
        name: np.ndarray(entry["shape"], _TYPES[entry["dtype"]], mapped, start + entry["data_offsets"][0])
        for name, entry in json.loads(mapped[8:start]).items()
        if name != "__metadata__"
    }
    if _checksum(arrays) != checksum:
        raise damaged
    return arrays, json.loads(arrays.pop(_KEY).tobytes())


def _checksum(arrays: Arrays) -> str:
    """Kernels trust their indices, so damage must be caught on opening."""
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype.str}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).view(np.uint8).data, checksum)
    return f"{checksum:08x}"
