"""An H2O model behind the scoring seam."""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.errors import ModelError
from rashomon_dalex.h2o_backend import rest
from rashomon_dalex.h2o_backend.description import NAN_LEVEL, Description
from rashomon_dalex.h2o_backend.frames import Field, download_numbers, uploaded
from rashomon_dalex.h2o_backend.ownership import pickled_by_id
from rashomon_dalex.h2o_backend.read_trees import read_forest
from rashomon_dalex.h2o_backend.read_weights import read_glm, read_network, read_stack
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.answers import FormulaAnswers
from rashomon_dalex.scoring.model import Formula, Model, Unsupported
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.threads import in_threads

NATIVE_ENCODINGS = (None, "AUTO", "Enum", "OneHotInternal")


class H2OModel(Model):
    knows_unseen_levels = True

    def __init__(
        self,
        description: Description,
        columns: Schema,
        known: dict[str, "H2OModel"],
        original: Any = None,
    ) -> None:
        """`known` holds the set's H2O models by ID, so that ensembles share their bases."""
        self.description = description
        self._positions = description.positions(columns)
        positions = sorted(self._positions.values())
        super().__init__(original, columns, positions, description.model_id, description.family)
        self._known = known
        self.fold_models: dict[int, Model] = {}
        self._nan_levels = frozenset(
            j
            for name, j in self._positions.items()
            if self.description.takes_missing_as_level(name, columns[j].texts)
        )

    def for_explainer(self) -> Any:
        return pickled_by_id(self.original)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"fold_models": {}, "_known": {}}

    @property
    def batch_key(self) -> Hashable:
        return "h2o", self._nan_levels

    @classmethod
    def predict_together(cls, models: Sequence["H2OModel"], rows: Rows) -> list[Array]:
        fields = []
        for j in sorted({j for model in models for j in model.positions}):
            column, values = rows.columns[j], rows.x[:, j]
            levels = column.texts if column.is_categorical else None
            if j in models[0]._nan_levels:
                levels = [*column.texts, NAN_LEVEL]
                values = np.nan_to_num(values, nan=len(column.texts))
            fields.append(Field(str(column.name), values, levels))
        with uploaded(fields) as frame:
            return in_threads(lambda model: model._predict(frame), models, waiting=True)

    @contextlib.contextmanager
    def predictions(self, frame: str) -> Iterator[str]:
        """The key of H2O's predictions: a number, or the label and each class's probability."""
        with rest.temporary_key() as key:
            try:
                rest.predict(self.model_id, frame, key)
            except rest.Refused as error:
                raise ModelError(f"{self.label} failed to predict. {error}") from None
            yield key

    def _predict(self, frame: str) -> Array:
        with self.predictions(frame) as key:
            first = {0: 0, 2: 2}.get(len(self.description.classes), 1)
            return download_numbers(key, slice(first, first + self.description.n_outputs))

    def formula_covers(self, rows: Rows) -> bool:
        """The formula takes levels that the set's rows lack as unseen, which some are not."""
        return super().formula_covers(rows) and not any(
            set(new).intersection(self.description.domains.get(name) or ())
            for name, j in self._positions.items()
            if (new := rows.columns[j].texts[len(self.columns[j].levels) :])
        )

    def read(self, sample: Rows) -> Formula:
        try:
            return self._read(sample)
        except rest.Refused as error:
            raise Unsupported(f"it could not be read: {error}") from None

    def _read(self, sample: Rows) -> Formula:
        model = self.description
        encoding = model.parameters.get("categorical_encoding")
        if encoding not in NATIVE_ENCODINGS:
            raise Unsupported(f"it uses categorical_encoding={encoding}")
        if model.parameters.get("offset_column"):
            raise Unsupported("it has an offset column")
        formula: Formula
        if model.algo in ("gbm", "drf", "xgboost"):
            formula = read_forest(model, sample, self._own)
        elif model.algo == "glm":
            return read_glm(model, sample, self._own)
        elif model.algo == "deeplearning":
            formula = read_network(model, self.columns)
        elif model.algo == "stackedensemble":
            return self.read_ensemble()
        else:
            raise Unsupported(f"{self.family} models are not read")
        if model.classes and model.parameters.get("balance_classes"):
            query = Query(sample)
            balanced = formula.answer(query, FormulaAnswers(query, {}))[:, 0]
            formula.link = _with_priors(formula.link, balanced, self._own(sample))
        return formula

    def read_ensemble(self) -> Formula:
        metalearner = Description.fetch(self.description.output["metalearner"]["name"])
        return read_stack(self.description, metalearner, self.related)

    def split_importance(self) -> dict[Hashable, float] | None:
        if self.description.algo not in ("gbm", "drf", "xgboost"):
            return None
        owners = {
            f"{name}.{level}": name
            for name in self._positions
            for level in [*(self.description.domains.get(name) or ()), "missing(NA)"]
        } | {name: name for name in self._positions}
        importance = {self.columns[j].name: 0.0 for j in self.positions}
        for feature, value, *_ in self.original.varimp() or ():
            if feature not in owners:
                return None
            importance[self.columns[self._positions[owners[feature]]].name] += value
        return importance

    def _own(self, rows: Rows) -> Array:
        return self.predict_together([self], rows)[0]

    def related(self, model_id: str) -> "H2OModel":
        """Another model on the server over the same columns, shared with the rest of the set."""
        with contextlib.suppress(KeyError):
            return self._known[model_id]
        base = H2OModel(Description.fetch(model_id), self.columns, self._known)
        return self._known.setdefault(model_id, base)


def describe(model: Any) -> Description:
    return Description(model._model_json)


def _with_priors(link: links.Link, balanced: Array, own: Array) -> links.Link:
    """`link`, then the rescaling of each class that turns `balanced` into `own`.

    H2O does not list the class shares behind `balance_classes`, so they are measured.
    """

    def per_class(outputs: Array) -> Array:
        return outputs if outputs.shape[-1] > 1 else np.concatenate([1 - outputs, outputs], -1)

    before, after = per_class(balanced), per_class(own)
    reference = before.mean(axis=0).argmax()
    with np.errstate(all="ignore"):
        ratios = after / before * (before / after)[:, [reference]]
    clearest = np.minimum(before, before[:, [reference]]).argmax(axis=0)
    factors = ratios[clearest, np.arange(before.shape[1])]
    return lambda raw: links.shares(per_class(link(raw)) * factors)[..., -own.shape[-1] :]
