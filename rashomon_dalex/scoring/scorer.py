"""The scoring seam: predictions of several models, whichever engine gives them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.data.target import Target
from rashomon_dalex.errors import ModelError
from rashomon_dalex.scoring.answers import FormulaAnswers, own_answers, with_bases
from rashomon_dalex.scoring.model import Model
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.threads import CORES, in_threads
from rashomon_dalex.scoring.trust import read_and_check

VALUES_PER_BATCH = 12_000_000
MOST_ROWS_PER_BATCH = 200_000
VALUES_PER_BLOCK = 200_000
MOST_ROWS_PER_BLOCK = 2048
FEWEST_VALUES_PER_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Scorer:
    models: Sequence[Model]
    target: Target
    sample: Rows
    """Real rows from which the probes are made. Only values among them are sure to be probed."""
    in_process: bool = True

    @property
    def labels(self) -> list[str]:
        return [model.label for model in self.models]

    def engines(self) -> list[tuple[str, str]]:
        """For each model, the engine that serves it and, if that is not "in-process", why."""
        if not self.in_process:
            return [("predict", "asked for")] * len(self.models)
        read_and_check(self.models, self.sample)
        return [_engine(model) for model in self.models]

    def predict(self, rows: Rows) -> Array:
        """Models x rows x outputs."""
        return np.concatenate([batch[:, :, 0] for _, batch in self.answer(Query(rows))], axis=1)

    def predict_each(self, like: Rows, blocks: Iterable[Array]) -> Iterator[Array]:
        """`predict` for each matrix with the columns of `like`. Small ones are scored together."""
        most = VALUES_PER_BATCH // (len(like.columns) + len(self.models) * self.target.n_outputs)
        waiting: list[Array] = []
        n_waiting = 0
        for block in chain(blocks, [None]):
            if waiting and (block is None or n_waiting + len(block) > most):
                predictions = self.predict(like.with_x(np.concatenate(waiting)))
                yield from np.split(
                    predictions, np.cumsum([len(x) for x in waiting[:-1]], dtype=int), axis=1
                )
                waiting, n_waiting = [], 0
            if block is not None:
                waiting.append(block)
                n_waiting += len(block)

    def answer(self, query: Query) -> Iterator[tuple[slice, Array]]:
        """For one batch of rows after another: models x rows x grid points x outputs."""
        if self.in_process:
            read_and_check(self.models, self.sample)

        inputs = query.inputs

        def uses_formula(model: Model) -> bool:
            return (self.in_process or not model.has_own_predict) and model.formula_covers(inputs)

        needed = with_bases(self.models, uses_formula)
        plain = [model for model in needed if not uses_formula(model)]
        per_row = query.width * self.target.n_outputs * (len(self.models) + len(plain))
        step = int(np.clip(VALUES_PER_BATCH // per_row, 1, MOST_ROWS_PER_BATCH))
        for start in range(0, len(query.rows), step):
            rows = slice(start, min(start + step, len(query.rows)))
            yield rows, self._batch(query[rows], own_answers(plain, query[rows]))

    def _batch(self, query: Query, own: dict[Model, Array]) -> Array:
        n_rows = len(query.rows)
        batch = np.empty((len(self.models), n_rows, query.width, self.target.n_outputs))

        def fill(rows: slice) -> None:
            answers = FormulaAnswers(query[rows], {model: a[rows] for model, a in own.items()})
            for model, out in zip(self.models, batch[:, rows], strict=True):
                out[:] = model.in_target_order(answers(model), self.target.positive)
                if not np.isfinite(out.sum()):
                    raise ModelError(
                        f"{model.label} predicted NaN or inf for some rows. If it cannot take "
                        "missing values, pass complete rows; otherwise leave it out of the models."
                    )

        n_values = n_rows * query.width
        fitting = max(n_values / VALUES_PER_BLOCK, n_rows / MOST_ROWS_PER_BLOCK)
        n_blocks = CORES * int(np.ceil(fitting / CORES))
        n_blocks = max(1, min(n_blocks, n_rows, n_values // FEWEST_VALUES_PER_BLOCK))
        edges = np.linspace(0, n_rows, n_blocks + 1).astype(int)
        in_threads(fill, list(map(slice, edges[:-1], edges[1:], strict=True)))
        return batch


def _engine(model: Model) -> tuple[str, str]:
    if model.formula is None:
        return "predict", model.why_plain or ""
    if plain := [base.label for base in model.formula.bases if base.formula is None]:
        return "mixed", f"its base models {', '.join(plain)} use predict"
    return "in-process", ""
