"""A folder of Parquet tables with a JSON manifest, written whole or not at all."""

import contextlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rashomon_dalex.errors import InputError
from rashomon_dalex.storage import manifest
from rashomon_dalex.storage.manifest import FORMAT_VERSION, MANIFEST

WORK_PREFIX = ".rashomon-"
"""Of the hidden folders that hold new and replaced files during a save."""


@contextlib.contextmanager
def new_folder(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """A draft whose files replace those of any earlier save in `path` once the block has finished.

    The folder itself stays, as it may be the working directory, a link's target or a mount point,
    and so do the user's own files in it.
    """
    path = path.expanduser().resolve()
    _check_may_write(path, overwrite)
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    draft = path / f"{WORK_PREFIX}new-{secrets.token_hex(4)}"
    try:
        draft.mkdir()
        yield draft
        _check_may_write(path, overwrite)  # another save may have finished meanwhile
        _move_in(draft, path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if is_new and not any(path.iterdir()):
            path.rmdir()


def _check_may_write(path: Path, overwrite: bool) -> None:
    if not path.exists():
        return
    if path.is_dir() and all(entry.name.startswith(WORK_PREFIX) for entry in path.iterdir()):
        return
    if not (path / MANIFEST).is_file():
        raise FileExistsError(
            f"{path} exists and is not a saved set or result, so it is not replaced. "
            "Choose a new or empty folder."
        )
    if not overwrite:
        raise _exists(path)


def _move_in(draft: Path, path: Path) -> None:
    """Put the earlier save's files aside and the draft's in their place, or undo it all."""
    new = [name for name in manifest.file_names(draft) if name != MANIFEST]
    try:
        listed = list(manifest.listed_files(manifest.read(path)))
    except InputError:  # without a manifest to go by, only the names that are needed count as ours
        listed = new
    old = [name for name in listed if _is_file_within(path, name)]
    for name in new:
        if name not in old and os.path.lexists(path / name):
            raise FileExistsError(
                f"{path / name} is not part of the earlier save, so it is not replaced. "
                "Move it, or choose another folder."
            )
    for name in [*new, MANIFEST]:
        _flush(draft / name)
    aside = Path(tempfile.mkdtemp(prefix=f"{WORK_PREFIX}old-", dir=path))
    moves = [(path / name, aside / name) for name in old]
    moves += [(draft / name, path / name) for name in new]
    if (path / MANIFEST).exists():
        moves.append((path / MANIFEST, aside / MANIFEST))
    moves.append((draft / MANIFEST, path / MANIFEST))
    begun = []
    try:
        for source, destination in moves:
            begun.append((source, destination))
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(begun):
            if not source.exists():
                destination.rename(source)
        shutil.rmtree(aside)  # not reached if undoing fails, so the earlier files are never lost
        raise
    finally:
        _remove_empty_folders(path, [*old, *new])
    shutil.rmtree(aside, ignore_errors=True)


def _is_file_within(path: Path, name: str) -> bool:
    return (path / name).is_file() and not Path(name).anchor and ".." not in Path(name).parts


def _remove_empty_folders(path: Path, file_names: Iterable[str]) -> None:
    folders = {parent for name in file_names for parent in Path(name).parents[:-1]}
    for inner in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            (path / inner).rmdir()


def check_can_write(path: Path, *, is_folder: bool, overwrite: bool) -> None:
    """Raise now what a later save to `path` would, and leave nothing."""
    if is_folder:
        _check_may_write(path.expanduser().resolve(), overwrite)
    elif path.is_dir():
        raise FileExistsError(f"{path} is a folder, so it is not replaced. Choose another path.")
    elif path.exists() and not overwrite:
        raise _exists(path)
    candidates = (path, *path.parents) if is_folder else path.parents
    with tempfile.TemporaryFile(dir=next(folder for folder in candidates if folder.exists())):
        pass


@contextlib.contextmanager
def new_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """A draft, with the same suffix, that takes the place of `path` once the block has finished.

    A link stays and its target is written. A replaced file keeps its permissions.
    """
    path = path.expanduser()
    if path.exists() and not overwrite:
        raise _exists(path)
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        _flush(draft)
        if target.exists():
            if not overwrite:
                raise _exists(path)
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _exists(path: Path) -> FileExistsError:
    return FileExistsError(f"{path} exists. Choose another path, or pass overwrite=True.")


def _flush(file: Path) -> None:
    """A new file must be on the disk before the one that it replaces is given up."""
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())


def write(folder: Path, kind: str, info: Any, tables: Mapping[str, pd.DataFrame]) -> None:
    """Call last: the manifest has the checksum of every file that is in the folder by then."""
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet", index=False)
    manifest.write(folder, kind, info, list(tables))


@dataclass(frozen=True, eq=False)
class Saved:
    """What `write` was given, and the format that it wrote."""

    kind: str
    info: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    format_version: int


def read(folder: Path) -> Saved:
    record = manifest.read(folder)
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} is from the newer {record['written_by']}. Upgrade.")
    manifest.check_files(folder, record)
    tables = {name: _read_table(folder, f"{name}.parquet") for name in record["tables"]}
    return Saved(record["kind"], record["info"], tables, record["format_version"])


def _read_table(folder: Path, name: str) -> pd.DataFrame:
    with (folder / name).open("rb") as stream:
        try:
            return pd.read_parquet(stream)
        except pa.ArrowException, OSError, ValueError:  # damage that format 1's sizes miss
            raise manifest.damaged(folder, name) from None


def checksums(folder: Path) -> dict[str, str]:
    """Of the files of a folder that was just read, for `check_unchanged`."""
    record = manifest.read(folder)
    if record["format_version"] == 1:
        return {name: manifest.checksum(folder / name) for name in manifest.listed_files(record)}
    return manifest.listed_files(record)


def check_unchanged(folder: Path, earlier: Mapping[str, str]) -> None:
    for name, expected in earlier.items():
        if not (folder / name).is_file() or manifest.checksum(folder / name) != expected:
            raise InputError(
                f"{folder} has changed since it was loaded: {name} is gone or different. "
                "Load it again, or restore it from a copy."
            )
