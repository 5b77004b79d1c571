"""Data frames that R has saved. No R is needed, and no code in the file runs.

rdata parses the file. Its own frames would lose the columns' labels, dates and missing codes, so
the columns are taken from the objects that it parsed.
"""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from rashomon_dalex.data.files.coded import CodedColumn, coded_table, dates
from rashomon_dalex.data.files.compressed import OPENERS
from rashomon_dalex.data.files.layout import check_names
from rashomon_dalex.data.files.options import ReadOptions
from rashomon_dalex.errors import InputError, check_choice, listing
from rashomon_dalex.limits import MAX_R_FILE_BYTES, MAX_ROWS, check_limit

_COMPRESSIONS = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz"}
_VECTORS = ("LGL", "INT", "REAL", "STR")
_NA_INTEGER64 = -(2**63)


@dataclass(frozen=True)
class RValue:
    node: Any
    """As rdata parsed it."""
    encoding: str
    """Of text that does not declare its own."""

    @property
    def kind(self) -> str:
        return self.node.info.type.name

    @cached_property
    def attributes(self) -> dict[str, RValue]:
        return replace(self, node=self.node.attributes).members()

    @property
    def classes(self) -> list[str]:
        return self.attribute("class")

    def attribute(self, name: str) -> list[Any]:
        found = self.attributes.get(name)
        return found.values().tolist() if found and found.kind in _VECTORS else []

    def members(self) -> dict[str, RValue]:
        """Those of a pairlist: attributes, or the objects of a workspace."""
        members, node = {}, self.node
        while node is not None and node.info.type.name == "LIST":
            symbol = node.tag.referenced_object or node.tag
            members[str(self._text(symbol.value))] = replace(self, node=node.value[0])
            node = node.value[1]
        return members

    def values(self) -> pd.Series:
        """Those of a vector, with NaN for NA."""
        if self.kind == "STR":
            return pd.Series([self._text(text) for text in self.node.value], dtype=object)
        values, is_missing = np.ma.getdata(self.node.value), np.ma.getmaskarray(self.node.value)
        if self.kind == "REAL":  # R's NA is a signalling NaN, on which numpy warns
            return pd.Series(np.where(np.isnan(values), np.nan, values))
        if self.kind == "INT":
            return pd.Series(values.astype(np.int64)).mask(is_missing)
        if is_missing.any():  # as in a text file
            return pd.Series(values.astype(str), dtype=object).mask(is_missing)
        return pd.Series(values)

    def _text(self, node: Any) -> str | float:
        if node.value is None:
            return np.nan
        encoding = {4: "latin-1", 8: "utf-8"}.get(node.info.gp & 12, self.encoding)
        try:
            return node.value.decode(encoding)
        except UnicodeError, LookupError:
            raise InputError(
                f"The text {node.value[:40]!r} is not {encoding}. Pass --encoding, such as cp1252."
            ) from None


def read_r_data(file: BinaryIO, options: ReadOptions) -> pd.DataFrame:
    saved = _parse(file, options)
    if saved.kind == "LIST":  # what save() writes, where saveRDS() writes the object itself
        saved = _chosen_frame(saved, options.sheet)
    if "data.frame" not in saved.classes:
        held = f"an object of class {saved.classes[0]!r}" if saved.classes else "another object"
        raise InputError(f"The file holds {held}, not a data frame. Save as.data.frame() of it.")
    return _table(saved, options)


def _chosen_frame(workspace: RValue, name: str | None) -> RValue:
    objects = workspace.members()
    frames = [key for key, value in objects.items() if "data.frame" in value.classes]
    if not frames:
        raise InputError(f"The file holds no data frame, only {listing(objects)}.")
    if name is not None:
        check_choice("--sheet", name, frames)
    elif len(frames) > 1:
        raise InputError(f"The file has the frames {listing(frames)}. Pass --sheet to pick one.")
    return objects[name or frames[0]]


def _parse(file: BinaryIO, options: ReadOptions) -> RValue:
    from rdata import parser

    # The file tells its rows only once it is parsed, so its unpacked size is what is limited.
    suffix = _COMPRESSIONS.get(file.read(2))
    file.seek(0)
    content = (OPENERS[suffix](file) if suffix else file).read(MAX_R_FILE_BYTES + 1)
    if len(content) > MAX_R_FILE_BYTES:
        raise InputError(
            f"Unpacked, the file is past the limit of {MAX_R_FILE_BYTES // 10**6} MB for R files. "
            "Save the table as .parquet."
        )
    expanders = {
        **parser.DEFAULT_ALTREP_MAP,
        b"compact_intseq": _sequence,
        b"deferred_string": _numbers_as_text,
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # on the file's extension
            parsed = parser.parse_data(content, altrep_constructor_dict=expanders)
    except InputError:
        raise
    except Exception as error:  # a damaged file fails wherever the parser happens to be
        raise OSError(
            f"it does not open as an R file ({error!r}). If R opens it, save the data frame "
            "alone with saveRDS()"
        ) from error
    # R names the C locale's encoding ASCII, but passes UTF-8 through it.
    own = None if parsed.extra.encoding == "ANSI_X3.4-1968" else parsed.extra.encoding
    return RValue(parsed.object, options.encoding or own or "utf-8")


def _sequence(state: Any) -> tuple[Any, Any]:
    """R stores `a:b` by its ends. rdata 1.1 cuts a falling one short."""
    from rdata.parser import RObjectType

    length, start, step = map(int, state.value)
    check_limit("Rows", length, MAX_ROWS, "Pass a sample.")
    return replace(state.info, type=RObjectType.INT), start + step * np.arange(length)


def _numbers_as_text(state: Any) -> tuple[Any, Any]:
    """R stores `as.character(numbers)` as the numbers. rdata 1.1 misspells NA and integers."""
    from rdata.parser import DEFAULT_ALTREP_MAP

    numbers, notation = state.value
    values = RValue(numbers, "ascii").values()
    filled = replace(numbers, value=[float(f"{value:.15g}") for value in values.fillna(0)])
    info, texts = DEFAULT_ALTREP_MAP[b"deferred_string"](replace(state, value=(filled, notation)))
    is_integer = numbers.info.type.name == "INT"
    for text, value in zip(texts, values, strict=True):
        if pd.isna(value):
            text.value = None
        elif is_integer:
            text.value = b"%d" % value
    return info, texts


def _table(frame: RValue, options: ReadOptions) -> pd.DataFrame:
    names = [str(name) for name in frame.attribute("names")]
    check_names(names, options)
    vectors = (replace(frame, node=node) for node in frame.node.value)
    return coded_table(list(map(_column, names, vectors, strict=True)), options)


def _column(name: str, vector: RValue) -> CodedColumn:
    if "Surv" in vector.classes:
        raise InputError(f"Column {name!r} is a censored outcome (Surv), which is not supported.")
    if vector.kind not in _VECTORS or np.prod(vector.attribute("dim")[1:]) != 1:
        raise InputError(
            f"Column {name!r} is a list, a matrix or of another type that a table cannot hold. "
            "Make it numbers, text, a factor or dates."
        )
    label = next(iter(vector.attribute("label")), None)
    values = _values(name, vector)
    if not {"haven_labelled", "labelled"} & set(vector.classes) or "factor" in vector.classes:
        return CodedColumn(name, values, label)
    texts = labels.attribute("names") if (labels := vector.attributes.get("labels")) else []
    pairs = zip(vector.attribute("labels"), texts, strict=False)
    ranges = [(code, code) for code in vector.attribute("na_values")]
    if ends := vector.attribute("na_range"):
        ranges.append((ends[0], ends[1]))
    # haven's tagged NAs have labels too.
    return CodedColumn(name, values, label, {c: t for c, t in pairs if pd.notna(c)}, ranges)


def _values(name: str, vector: RValue) -> pd.Series:
    classes = vector.classes
    if "integer64" in classes:
        integers = pd.Series(np.asarray(vector.node.value, np.float64).view(np.int64))
        is_missing = integers == _NA_INTEGER64
        if is_missing.any() and (integers[~is_missing].abs() > 2**53).any():
            raise InputError(f"Column {name!r} has too many digits to be held exactly.")
        return integers.mask(is_missing)
    values = vector.values()
    if "factor" in classes:
        # addNA() makes a level of NA, which becomes missing.
        levels = pd.Series(vector.attribute("levels"), dtype=object)
        texts = values.map(levels.set_axis(levels.index + 1))
        return texts.astype(pd.CategoricalDtype(levels.dropna().unique(), "ordered" in classes))
    if "Date" in classes:
        return dates(name, values.to_numpy(np.float64) * 86_400)
    if "POSIXct" in classes:
        zone = next(iter(vector.attribute("tzone")), "") or "UTC"
        in_utc = dates(name, values.to_numpy(np.float64)).dt.tz_localize("UTC")
        try:
            return in_utc.dt.tz_convert(zone)
        except KeyError:
            raise InputError(f"Column {name!r} has the unknown time zone {zone!r}.") from None
    return values
