"""An H2O model behind the scoring seam."""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import rest, transport
from rashomon_dalex.backends.h2o.description import TREES, Description
from rashomon_dalex.backends.h2o.fold_models import FoldEnsemble
from rashomon_dalex.backends.h2o.frames import (
    Field,
    computed,
    described,
    download_numbers,
    uploaded,
)
from rashomon_dalex.backends.h2o.ownership import pickled_by_id
from rashomon_dalex.backends.h2o.read_trees import read_forest
from rashomon_dalex.backends.h2o.read_weights import read_glm, read_network, read_stack
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.errors import ModelError
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.answers import FormulaAnswers
from rashomon_dalex.scoring.model import Formula, Model, Unsupported
from rashomon_dalex.scoring.query import Query
from rashomon_dalex.scoring.threads import in_threads

NATIVE_ENCODINGS = (None, "AUTO", "Enum", "OneHotInternal")


class H2OModel(Model):
    backend = "h2o"
    knows_unseen_levels = True

    def __init__(
        self,
        description: Description,
        columns: Schema,
        known: dict[str, H2OModel],
        original: Any = None,
    ) -> None:
        """`known` holds the set's H2O models by ID, so that ensembles share their bases."""
        self.description = description
        self._positions = description.positions(columns)
        positions = sorted(self._positions.values())
        super().__init__(original, columns, positions, description.model_id, description.family)
        self._known = known
        self._missing_levels = {
            j: found[0]
            for name, j in self._positions.items()
            if (found := description.missing_levels(name))
        }

    def for_explainer(self) -> Any:
        return None if self.original is None else pickled_by_id(self.original)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"original": self.for_explainer(), "_known": {}}

    def _without_fold(self, fold: int) -> Model:
        if self.description.algo != "stackedensemble":
            return self.related(self.description.output["cross_validation_models"][fold]["name"])
        try:
            return FoldEnsemble(self, self.formula or self.read_ensemble(), fold)
        except Unsupported as reason:
            raise ModelError(f"{self.label} has no fold models, as {reason}.") from None

    @property
    def batch_key(self) -> Hashable:
        return "h2o", frozenset(self._missing_levels.items()), self.description.float_factors

    @classmethod
    def predict_together(cls, models: Sequence[H2OModel], rows: Rows) -> list[Array]:
        with uploaded(cls._fields(models, rows)) as frame:
            return in_threads(lambda model: model._predict(frame), models, waiting=True)

    @staticmethod
    def _fields(models: Sequence[H2OModel], rows: Rows) -> list[Field]:
        fields = []
        for j in sorted({j for model in models for j in model.positions}):
            column, values = rows.columns[j], rows.x[:, j]
            texts = models[0].description.spelled(column)
            levels = texts if column.is_categorical else None
            if (missing := models[0]._missing_levels.get(j)) is not None:
                levels = list(dict.fromkeys([*texts, missing]))
                values = np.nan_to_num(values, nan=levels.index(missing))
            fields.append(Field(str(column.name), values, levels))
        return fields

    @contextlib.contextmanager
    def predictions(self, frame: str) -> Iterator[list[str]]:
        """A Rapids expression for each of the model's outputs."""
        with self._prediction_frame(frame) as key:
            yield [f"(cols_py {key} {k})" for k in self.description.output_columns]

    @contextlib.contextmanager
    def _prediction_frame(self, frame: str) -> Iterator[str]:
        with rest.temporary_key() as key:
            try:
                rest.predict(self.model_id, frame, key)
            except transport.Refused as error:
                raise ModelError(f"{self.label} failed to predict. {error}") from None
            yield key

    def _predict(self, frame: str) -> Array:
        if self.description.parameters.get("distribution") == "quasibinomial":
            # H2O cannot write this model's labels, so they must stay behind.
            with self.predictions(frame) as (probability,), computed(probability) as key:
                return download_numbers(key)
        with self._prediction_frame(frame) as key:
            return download_numbers(key, self.description.output_columns)

    def is_calibrated(self) -> bool:
        """After `model.calibrate()`, only the columns of a prediction tell."""
        if self.description.algo not in TREES or len(self.description.classes) != 2:
            return False
        row = Rows(self.columns, np.zeros((1, len(self.columns))))
        with uploaded(self._fields([self], row)) as frame, self._prediction_frame(frame) as key:
            return len(described(key)["columns"]) > 3  # the label and two probabilities

    def formula_covers(self, rows: Rows) -> bool:
        """The formula takes levels that the set's rows lack as unseen, which some are not."""
        return super().formula_covers(rows) and not any(
            set(new).intersection(self.description.domains.get(name) or ())
            for name, j in self._positions.items()
            if (new := self.description.spelled(rows.columns[j])[len(self.columns[j].levels) :])
        )

    def read(self, sample: Rows) -> Formula:
        try:
            return self._read(sample)
        except transport.Refused as error:
            raise Unsupported(f"it could not be read: {error}") from None

    def _read(self, sample: Rows) -> Formula:
        model = self.description
        encoding = model.parameters.get("categorical_encoding")
        if encoding not in NATIVE_ENCODINGS:
            raise Unsupported(f"it uses categorical_encoding={encoding}")
        if model.offset:
            raise Unsupported("it has an offset column")
        if model.parameters.get("calibrate_model"):
            raise Unsupported("it calibrates its probabilities")
        formula: Formula
        if model.algo in TREES:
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
        if self.description.algo not in TREES:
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

    def related(self, model_id: str) -> H2OModel:
        """Another model on the server over the same columns, shared with the rest of the set."""
        with contextlib.suppress(KeyError):
            return self._known[model_id]
        description = Description.fetch(model_id, self.description.missing_spellings)
        base = H2OModel(description, self.columns, self._known)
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
