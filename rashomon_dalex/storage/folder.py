"""A folder of Parquet tables with a JSON manifest, written whole or not at all."""

import contextlib
import json
import secrets
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rashomon_dalex import __version__
from rashomon_dalex.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "rashomon.json"


@contextlib.contextmanager
def new_folder(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """A draft that takes the place of `path` once the block has finished."""
    path = path.expanduser().absolute()
    is_taken = path.exists() and (not path.is_dir() or any(path.iterdir()))
    if is_taken and not overwrite:
        raise FileExistsError(f"{path} exists. Choose another path, or pass overwrite=True.")
    if is_taken and not (path / MANIFEST).is_file():
        raise FileExistsError(f"{path} is not a saved set or result, so it is not replaced.")
    draft, old = (path.with_name(f".{path.name}.{secrets.token_hex(4)}") for _ in range(2))
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


@contextlib.contextmanager
def new_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """A draft, with the same suffix, that takes the place of `path` once the block has finished."""
    path = path.expanduser()
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Choose another path, or pass overwrite=True.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(folder: Path, kind: str, info: Any, tables: Mapping[str, pd.DataFrame]) -> None:
    """Call last: the manifest lists the size of every file that is in the folder by then."""
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet", index=False)
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"rashomon_dalex {__version__}",
        "kind": kind,
        "tables": list(tables),
        "sizes": {file.relative_to(folder).as_posix(): file.stat().st_size for file in files},
        "info": info,
    }
    text = json.dumps(manifest, indent=1, default=_plain)
    (folder / MANIFEST).write_text(text, encoding="ascii")


def read(folder: Path) -> tuple[str, dict[str, Any], dict[str, pd.DataFrame]]:
    """The kind, info and tables that `write` was given."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a saved set or result: it has no {MANIFEST}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} is from the newer {manifest['written_by']}. Upgrade.")
        for name, size in manifest["sizes"].items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                raise InputError(f"{folder} is damaged: {name} is missing or cut short.")
        tables = {name: pd.read_parquet(folder / f"{name}.parquet") for name in manifest["tables"]}
    except (json.JSONDecodeError, pa.ArrowException) as error:
        raise InputError(f"{folder} is damaged: {error}") from None
    return manifest["kind"], manifest["info"], tables


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else str(value)
