"""Compressed files, as streams that are unpacked only as far as they are read."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, cast

from rashomon_dalex.errors import InputError, listing

OPENERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
SUFFIXES = (*OPENERS, ".zip")
ERRORS = (EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
"""What a damaged or cut file raises, besides OSError."""


def unpacked(file: BinaryIO, path: Path) -> tuple[Path, BinaryIO]:
    """The name and the content of the one file inside."""
    if opener := OPENERS.get(path.suffix.lower()):
        return Path(path.stem), opener(file)
    archive = zipfile.ZipFile(file)
    # macOS adds hidden files to every archive that it makes.
    members = [m.filename for m in archive.infolist() if not m.is_dir()]
    names = [name for name in members if not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(
            f"{path.name!r} must hold one file, but holds {listing(names, 5) or 'none'}. "
            "Unpack it, and pass the file with the table."
        )
    try:
        return Path(names[0]), cast(BinaryIO, archive.open(names[0]))
    except RuntimeError as error:  # it has a password, or an unusual compression
        raise OSError(error) from error
