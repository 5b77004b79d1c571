"""The R session that rpy2 runs inside Python."""

import atexit
import re
import shutil
import subprocess
from functools import cache, partial
from pathlib import Path
from typing import Any

from r_bridge import callbacks, interrupts
from r_bridge.cxx_runtime import runtime_of_r
from r_bridge.errors import RUnavailableError

PACKAGE = "rashomonDALEX"
SOURCE = Path(__file__).with_name(PACKAGE)
NEEDED = ["codetools", "DALEX", "generics", "ggplot2", "rlang"]


@cache
def robjects() -> Any:
    try:
        import rpy2.situation
    except ImportError:
        raise RUnavailableError(
            "The R bridge needs R 4.5 or later and rpy2. Install R, then run "
            '`pip install ".[r]"` in the clone of rashomon_dalex.'
        ) from None
    try:
        if rpy2.situation.get_r_home() is None:
            raise OSError("there is no R on PATH and R_HOME is not set")
        import rpy2.robjects
    except Exception as error:
        remedy = "Install R 4.5 or later and put it on PATH."
        if "libstdc++" in str(error) and (runtime := runtime_of_r()):
            remedy = f"Import r_bridge before other packages, or set LD_PRELOAD={runtime}."
        raise RUnavailableError(f"rpy2 could not start R: {error}. {remedy}") from error
    return rpy2.robjects


def call(code: str, *arguments: Any, **named: Any) -> Any:
    """Call the R function that `code` defines. Users' text goes in as arguments, never as code."""
    r = robjects()
    with r.default_converter.context():  # whatever converter the user has switched on
        return r.r(code)(*arguments, **named)


def as_raw(message: bytearray) -> Any:
    return robjects().rinterface.ByteSexpVector.from_memoryview(memoryview(message))


def as_bytes(raw: Any) -> Any:
    """A view of a raw vector, valid while the vector lives. rpy2 would copy it byte by byte."""
    from rpy2.rinterface_lib.openrlib import ffi, rlib

    return ffi.buffer(rlib.RAW(raw.__sexp__._cdata), len(raw))


@cache
def plain_functions() -> Any:
    """The package's `plain` and its helpers, which need only base R."""
    code = "function(file) { sys.source(file, own <- new.env(parent = baseenv())); own }"
    return call(code, str(SOURCE / "R" / "plain.R"))


@cache
def namespace() -> Any:
    """The R package, loaded with rpy2 as its transport."""
    if not call("isNamespaceLoaded", PACKAGE)[0]:
        _check_r_packages()
        call("function(name, at) loadNamespace(name, lib.loc = at)", PACKAGE, str(_install()))
    loaded = call("asNamespace", PACKAGE)
    call("function(package, serve) package$use_transport(serve)", loaded, _transport())
    callbacks.connect(partial(_call_back, call("function(package) package$answer_python", loaded)))
    return loaded


@cache
def _transport() -> Any:
    from r_bridge.server import serve

    def carry(request: Any, call_r: Any) -> Any:
        with interrupts.for_python():
            return as_raw(serve(as_bytes(request), partial(_call_back, call_r)))

    atexit.register(_transport.cache_clear)  # any later, rpy2 fails to free it and says so
    return robjects().rinterface.rternalize(carry)


def _call_back(call_r: Any, message: bytearray) -> bytes:
    with interrupts.for_r():
        reply = call_r(as_raw(message))
    return bytes(as_bytes(reply))


def _check_r_packages() -> None:
    absent = [name for name in NEEDED if not call("system.file", package=name)[0]]
    if absent:
        listed = ", ".join(f'"{name}"' for name in absent)
        raise RUnavailableError(f"R lacks packages. In R, run install.packages(c({listed})).")


def _install() -> Path:
    """A library in R's temporary folder, so that the R code always matches this Python code."""
    folder = Path(call("tempfile", "rashomon")[0])
    source, library = folder / PACKAGE, folder / "library"
    shutil.copytree(SOURCE, source, ignore=shutil.ignore_patterns("tools"))
    library.mkdir()
    description = source / "DESCRIPTION"
    text = re.sub(r" *reticulate \(.*\),\n", "", description.read_text(encoding="utf-8"))
    description.write_text(text, encoding="utf-8")
    program = Path(call("R.home", "bin")[0], "R")
    quick = ["--no-byte-compile", "--no-test-load", "--no-staged-install"]
    done = subprocess.run(
        [program, "CMD", "INSTALL", *quick, f"--library={library}", source],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RUnavailableError(f"R could not install {PACKAGE}: {done.stderr.strip()}")
    return library
