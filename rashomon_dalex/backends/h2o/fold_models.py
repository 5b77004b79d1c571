"""An ensemble as it would be without one fold of the training rows."""

from collections.abc import Sequence
from dataclasses import replace

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.scoring.model import Formula, Model


class FoldEnsemble(Model):
    """An ensemble's metalearner over its base models' fold models. H2O has no such model."""

    backend = "h2o"
    has_own_predict = False
    knows_unseen_levels = True

    def __init__(self, ensemble: Model, stack: Formula, fold: int) -> None:
        super().__init__(
            None, ensemble.columns, ensemble.positions, ensemble.model_id, ensemble.family
        )
        bases = [base.without_fold(fold) for base in stack.bases]
        self.formula = self._stack = replace(stack, bases=bases)

    @classmethod
    def predict_together(cls, models: Sequence[FoldEnsemble], rows: Rows) -> list[Array]:
        raise NotImplementedError

    def read(self, sample: Rows) -> Formula:
        return self._stack
