"""The bridge's functions."""

from os import PathLike
from pathlib import Path
from typing import Any

from r_bridge import embedded, server, wire
from r_bridge.embedded import call
from rashomon_dalex.errors import InputError
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.storage.folder import new_file


def to_r(value: Any) -> Any:
    """A frame as an R data frame, or a result or a set as the R package's object."""
    converted = call("unserialize", embedded.as_raw(wire.dumps(server.encode(value))))
    if isinstance(value, RashomonSet):
        return call("function(package, x) package$adopt_set(x)", embedded.namespace(), converted)
    return converted


def from_r(value: Any) -> Any:
    """An R data frame as a pandas frame, or the R package's result or set as Python's."""
    code = "function(own, x) tryCatch(own$to_bytes(own$plain(x)), error = conditionMessage)"
    message = call(code, embedded.plain_functions(), value)
    if call("is.character", message)[0]:
        raise InputError(message[0])
    return server.revive(embedded.as_bytes(message))


def ggplot(result: Any, *others: Any, **options: Any) -> Any:
    """The ggplot that R's `plot(result, ...)` gives, as an rpy2 object."""
    results, truth = [result, *others], options.pop("truth", None)
    if options.pop("center", False):
        results = [each.centered() for each in results]
    if truth is not None:
        results = [_with_truth(each, truth) for each in results]
    embedded.namespace()
    code = "function(options, ...) do.call(ggplot2::autoplot, c(list(...), options))"
    return call(code, to_r(options), *map(to_r, results))


def _with_truth(profile: Any, truth: Any) -> Any:
    """Python's functions cannot go to R, but their values can."""
    estimates = profile.tables["estimates"].assign(truth=profile.truth_on_grid(truth))
    return profile.with_tables(estimates=estimates)


def save_rds(value: Any, path: str | PathLike[str], *, overwrite: bool = False) -> Path:
    """Write a result or a frame for `readRDS`, which needs neither Python nor any R package."""
    if isinstance(value, RashomonSet):
        raise InputError("A set holds live models. Use its .save(), and rashomon_load() in R.")
    with new_file(Path(path), overwrite=overwrite) as draft:
        call("saveRDS", to_r(value), str(draft))
    return Path(path)


def attach() -> None:
    """Put the R package's functions on the embedded session's search path."""
    code = """function(package) {
        if ("package:rashomonDALEX" %in% search()) return()
        home <- dirname(getNamespaceInfo(package, "path"))
        suppressPackageStartupMessages(library("rashomonDALEX", lib.loc = c(home, .libPaths())))
    }"""
    call(code, embedded.namespace())
