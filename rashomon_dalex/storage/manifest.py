"""The JSON file that describes a saved folder, and the checksums that show damage to it."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rashomon_dalex.errors import InputError
from rashomon_dalex.version import __version__

FORMAT_VERSION = 2
MANIFEST = "rashomon.json"


def write(folder: Path, kind: str, info: Any, table_names: list[str]) -> None:
    manifest = {
        "own_checksum": "",
        "format_version": FORMAT_VERSION,
        "written_by": f"rashomon_dalex {__version__}",
        "kind": kind,
        "tables": table_names,
        "checksums": {name: checksum(folder / name) for name in file_names(folder)},
        "info": info,
    }
    text = json.dumps(manifest, indent=1, default=_plain).encode("ascii")
    signed = text.replace(b'""', f'"{hashlib.sha256(text).hexdigest()}"'.encode(), 1)
    (folder / MANIFEST).write_bytes(signed)


def read(folder: Path) -> dict[str, Any]:
    """The manifest, if it is itself intact. `check_files` checks the files that it lists."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a saved set or result: it has no {MANIFEST}.")
    text = (folder / MANIFEST).read_bytes().replace(b"\r\n", b"\n")  # as git on Windows writes it
    try:
        manifest = json.loads(text)
        if manifest["format_version"] == 1:
            is_intact = {"kind", "tables", "sizes", "info"} <= manifest.keys()
        else:
            stated = manifest["own_checksum"]
            is_intact = hashlib.sha256(text.replace(stated.encode(), b"", 1)).hexdigest() == stated
    except ValueError, KeyError, TypeError:
        is_intact = False
    if not is_intact:
        raise damaged(folder, MANIFEST)
    return manifest


def listed_files(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Each file's checksum. Format 1 has its size instead."""
    return manifest["sizes" if manifest["format_version"] == 1 else "checksums"]


def check_files(folder: Path, manifest: Mapping[str, Any]) -> None:
    measure = _size if manifest["format_version"] == 1 else checksum
    for name, expected in listed_files(manifest).items():
        if not (folder / name).is_file() or measure(folder / name) != expected:
            raise damaged(folder, name)


def damaged(folder: Path, name: str) -> InputError:
    return InputError(
        f"{folder} is damaged: {name} is missing, or is not as it was saved. "
        "Restore it from a copy, or save again."
    )


def file_names(folder: Path) -> list[str]:
    return sorted(f.relative_to(folder).as_posix() for f in folder.rglob("*") if f.is_file())


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _size(file: Path) -> int:
    return file.stat().st_size


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else str(value)
