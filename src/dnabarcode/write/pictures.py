"""Encoded sequences, as one NumPy archive or a folder of PNG files."""

import re
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from dnabarcode.arrays import Array, batched_rows
from dnabarcode.errors import UsageError
from dnabarcode.place.reads import Reads
from dnabarcode.plugin.contracts import Encoder
from dnabarcode.run.monitor import Advance
from dnabarcode.write.files import check_parent, replacing

BATCH = 64


def pictures(encoder: Encoder, reads: Reads, member: int, advance: Advance) -> Iterator[Array]:
    """One picture after another, so that they need not all fit in memory."""
    for rows in batched_rows(len(reads), BATCH):
        for picture in encoder.encode(reads.take(rows), member):
            yield picture[..., 0] if picture.shape[-1] == 1 else picture
        advance(len(rows))


def write_arrays(path: Path, ids: Sequence[str], pictures: Iterator[Array]) -> None:
    """An archive of `ids` and `encoded`, for `numpy.load`."""
    first = next(pictures)
    header = {"descr": "<f4", "fortran_order": False, "shape": (len(ids), *first.shape)}
    with (
        replacing(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open("ids.npy", "w", force_zip64=True) as file:
            np.save(file, np.array(ids))
        with archive.open("encoded.npy", "w", force_zip64=True) as file:
            np.lib.format.write_array_header_1_0(file, header)
            for picture in chain([first], pictures):
                file.write(picture.astype("<f4").tobytes())


def check_folder(folder: Path) -> None:
    """Refuse, before any work, a place that cannot take pictures."""
    if str(folder) == "-" or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise UsageError(f"{folder} cannot take pictures: give -o a new folder, or a name that ends in .npz")
    check_parent(folder)


def write_pictures(folder: Path, ids: Sequence[str], pictures: Iterator[Array]) -> None:
    """A PNG for each sequence, named by its number and id, and scaled to its own range."""
    from PIL import Image

    with tempfile.TemporaryDirectory(dir=folder.resolve().parent, prefix=".") as scratch:
        (draft := Path(scratch, "pictures")).mkdir()
        for number, (name, picture) in enumerate(zip(ids, pictures, strict=True), 1):
            if picture.ndim == 3 and picture.shape[2] != 3:
                picture = picture.reshape(len(picture), -1)
            levels = (picture - picture.min()) * (255 / (np.ptp(picture) or 1))
            safe = re.sub(r"[^A-Za-z0-9.-]+", "_", name)[:80]
            Image.fromarray(levels.round().astype(np.uint8)).save(draft / f"{number:0{len(str(len(ids)))}}_{safe}.png")
        draft.replace(folder.resolve())
