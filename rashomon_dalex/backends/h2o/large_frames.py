"""H2OFrames too large to download: sampled, split and streamed where they are."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import rest, transport
from rashomon_dalex.backends.h2o.frames import TEXT_TYPES, described, fetched, to_pandas, typed
from rashomon_dalex.backends.h2o.ownership import Owner
from rashomon_dalex.data.remote import Remote, held_rows
from rashomon_dalex.data.rows import sample_positions
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import InputError
from rashomon_dalex.limits import MAX_COLUMNS, check_limit

HASH_SCALE = 43758.5453
"""The late digits of a sine serve as a unit's random number, the same in each of its rows."""


def open_frame(key: str, keeper: Any = None) -> LargeFrame | pd.DataFrame:
    frame = LargeFrame(key, keeper)
    check_limit("Columns", len(frame.names), MAX_COLUMNS, "Pass the columns that matter.")
    return frame if frame.n_rows > held_rows(len(frame.names)) else to_pandas(key)


class LargeFrame(Remote):
    """Methods that return text return an expression of H2O's Rapids language."""

    backend = "h2o"

    def __init__(self, key: str, keeper: Any = None) -> None:
        """`keeper` is whatever keeps the frame on the server."""
        self.key, self._keeper = key, keeper
        found = described(key)
        self._columns = {column["label"]: column for column in found["columns"]}
        self.n_rows, self.names = found["rows"], list(self._columns)

    @classmethod
    def made(cls, expression: str) -> LargeFrame:
        """A frame of our own, which leaves the server with the last reference to it."""
        key = rest.new_key()
        owner = Owner([key])
        rest.assign(key, expression)
        return cls(key, owner)

    def columns(self, *names: str) -> str:
        return f"(cols_py {self.key} {[self.names.index(name) for name in names]})"

    def sample(self) -> pd.DataFrame:
        positions = sample_positions(self.n_rows, held_rows(len(self.names)), 0)
        return self._fetched(f"(rows {self.key} {positions.tolist()})")

    def extremes(self) -> pd.DataFrame:
        return pd.DataFrame({name: self._extremes(name) for name in self.names})

    def counts(self, names: Sequence[str]) -> tuple[pd.DataFrame, Array]:
        keys = " ".join(map(self._as_key, names))
        table = self._fetched(f'(GB (cbind {keys}) {list(range(len(names)))} "nrow" 0 "all")')
        return table.iloc[:, :-1].set_axis(list(names), axis=1), table.iloc[:, -1].to_numpy()

    def batches(self, names: Sequence[str]) -> Iterator[pd.DataFrame]:
        step = held_rows(len(names))
        for start in range(0, self.n_rows, step):
            size = min(step, self.n_rows - start)
            yield self._fetched(f"(rows {self.columns(*names)} [{start}:{size}])")

    def where_present(self, name: str) -> LargeFrame:
        if not self._columns[name]["missing_count"]:
            return self
        return self.made(f"(rows {self.key} (not (is.na {self.columns(name)})))")

    def where_positive(self, name: str) -> LargeFrame:
        return self.made(f"(rows {self.key} (> {self.columns(name)} 0))")

    def with_factors(self, names: Sequence[str]) -> LargeFrame:
        if not names:
            return self
        columns = (self._as_key(n) if n in names else self.columns(n) for n in self.names)
        return self.made(f"(cbind {' '.join(columns)})")

    def with_target(self, key: str) -> tuple[LargeFrame, str]:
        y = LargeFrame(key)
        if len(y.names) != 1 or y.n_rows != self.n_rows:
            raise InputError(f"y must name a column or be one column of {self.n_rows:,} rows.")
        others = self.columns(*(name for name in self.names if name not in y.names))
        return self.made(f"(cbind {others} {key})"), y.names[0]

    def split(
        self, share: float, *, classes: str | None, units: str | None, seed: int
    ) -> tuple[LargeFrame, LargeFrame]:
        if units is None and classes is not None:
            sides = f"(h2o.random_stratified_split {self._strata(classes)} {share!r} {seed})"
            is_test = self.made(f'(== {sides} "test")')
        else:
            is_test = self.made(f"(< {self._uniform(units, seed)} {share!r})")
        return (
            self.made(f"(rows {self.key} (not {is_test.key}))"),
            self.made(f"(rows {self.key} {is_test.key})"),
        )

    def with_folds(
        self, n_folds: int, *, classes: str | None, units: str | None, seed: int
    ) -> LargeFrame:
        if units is None and classes is not None:
            folds = f"(stratified_kfold_column {self._strata(classes)} {n_folds} {seed})"
        else:
            folds = f"(floor (* {self._uniform(units, seed + 1)} {n_folds}))"
        return self.made(f"(append {self.key} {folds} {rest.literal(rest.new_key())})")

    def encoded_target(self, name: str, target: Target) -> str:
        """Numbers, or the positions of the classes, as `Target.encode` gives them."""
        if not target.classes:
            column = self.columns(name)
            return f"(as.numeric (as.character {column}))" if self._is_text(name) else column
        values = self.counts([name])[0][name]
        by_code = dict(zip(target.encode(values), values.tolist(), strict=True))
        absent = rest.new_key() if self._is_text(name) else -1e300
        return self._match(name, [by_code.get(k, absent) for k in range(len(target.classes))])

    def _strata(self, name: str) -> str:
        return f"(as.factor {self._match(name, self.counts([name])[0][name].tolist())})"

    def _match(self, name: str, values: list[Any]) -> str:
        return f"(match {self.columns(name)} {rest.literal(values)} -1 0)"

    def _uniform(self, units: str | None, seed: int) -> str:
        if units is None:
            return f"(h2o.runif {self.key} {seed})"
        codes = self._as_key(units)
        if self._is_text(units):  # H2O gives a factor's codes only if its levels are no numbers
            codes = f'(as.numeric (replacefirst {codes} "^" "unit" False))'
        phase = np.random.default_rng(seed).uniform(0, np.pi)
        return f"(% (* {HASH_SCALE} (abs (sin (+ {codes} {phase!r})))) 1)"

    def _is_text(self, name: str) -> bool:
        return self._columns[name]["type"] in TEXT_TYPES

    def _as_key(self, name: str) -> str:
        column = self.columns(name)
        return f"(as.factor {column})" if self._columns[name]["type"] == "string" else column

    def _extremes(self, name: str) -> pd.Series:
        column = self._columns[name]
        low = -np.inf if column["negative_infinity_count"] else float(column["mins"][0])
        high = np.inf if column["positive_infinity_count"] else float(column["maxs"][0])
        values = pd.Series([low, high, np.nan if column["missing_count"] else low])
        if column["type"] == "enum":
            codes = values.fillna(-1).astype(int)
            return pd.Series(pd.Categorical.from_codes(codes, column["domain"]))
        if self._is_text(name):  # H2O keeps no range of free text, so one value stands for it
            some = self._some_text(name)
            return pd.Series([some, some, None if column["missing_count"] else some], dtype=object)
        return typed(values, column)

    def _some_text(self, name: str) -> str | None:
        if self._columns[name]["missing_count"] == self.n_rows:
            return None
        cells = self.columns(name)
        return self._fetched(f"(rows (rows {cells} (not (is.na {cells}))) [0])").iloc[0, 0]

    def _fetched(self, expression: str) -> pd.DataFrame:
        try:
            return fetched(expression)
        except transport.Refused:
            described(self.key)  # says so if the frame has been removed
            raise
