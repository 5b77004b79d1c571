"""Loads the C++ runtime that conda's R needs, before pandas loads the system's older one.

A process has one libstdc++, the first that is asked for. Importing this module asks.
"""

import contextlib
import ctypes
import os
import shutil
from pathlib import Path


def runtime_of_r() -> Path | None:
    """The libstdc++ that came with R, if R is in a conda environment on Linux."""
    found = os.environ.get("R_HOME") or shutil.which("R")
    folders = Path(found).resolve().parents if found else []
    prefix = next((folder for folder in folders if (folder / "conda-meta").is_dir()), None)
    runtime = prefix and prefix / "lib" / "libstdc++.so.6"
    return runtime if runtime and runtime.exists() else None


if _runtime := runtime_of_r():
    with contextlib.suppress(OSError):
        ctypes.CDLL(str(_runtime))
