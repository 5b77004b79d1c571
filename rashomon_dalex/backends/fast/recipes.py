"""Which learners a pool has."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, count, islice

import numpy as np

from rashomon_dalex.backends.fast.families.additive import Additive, Linear
from rashomon_dalex.backends.fast.families.boosting import Boosting
from rashomon_dalex.backends.fast.families.forests import Bagging
from rashomon_dalex.backends.fast.families.kernel import Kernel
from rashomon_dalex.backends.fast.families.learner import Learner
from rashomon_dalex.backends.fast.families.networks import Perceptron

ENSEMBLE = "StackedEnsemble"
FIRST: list[Learner] = [
    Additive(knots=12, pairs=8),
    Boosting(leaves=8, rate=0.12, trees=250, column_share=0.6),
    Perceptron(units=(32, 16), rate=0.01, decay=0.1),
    Kernel(centres=150, sharpness=0.15, focus=0.5),
    Linear(shares_penalties=True),
    Bagging(trees=32, leaf_rows=1, column_share=0.5, random_splits=True),
    Boosting(leaves=12, rate=0.15, trees=250, leaf_rows=5, random_splits=True),
    Additive(knots=16, stiffness=2),
    Perceptron(units=(64, 24), rate=0.01, decay=0.1),
    Boosting(leaves=36, rate=0.1, trees=120, leaf_rows=5, column_share=0.4),
    Kernel(centres=200, sharpness=0.6, focus=0.5),
    Additive(knots=12, pairs=12, pair_curves=1, shares_penalties=True),
    Boosting(leaves=3, rate=0.25, trees=300, leaf_rows=5),
    Perceptron(units=(24, 12), rate=0.02, decay=0.03),
    Bagging(trees=20, leaf_rows=3, column_share=0.35, random_splits=False, rows_per_tree=0.4),
    Additive(knots=16, stiffness=2, pairs=10, pair_curves=3),
    Kernel(centres=120, sharpness=0.05, focus=0.2),
    Boosting(leaves=5, rate=0.25, trees=250, column_share=0.7, random_splits=True),
    Linear(pairs=15),
    Boosting(leaves=18, rate=0.1, trees=150, leaf_rows=20, column_share=0.7, penalty=5),
]
"""In an order in which the first few are already diverse. The first six are one of each family."""
FAMILIES = list(dict.fromkeys(learner.family for learner in FIRST))


def learners(families: Collection[str], n_models: int) -> dict[str, Learner]:
    """By label. They differ from each other, so linear models alone may be fewer than asked."""
    usual = [learner for learner in FIRST if learner.family in families]
    tried = islice(chain(usual, _variations(usual)), 20 * n_models)
    numbers, labelled = Counter[str](), {}
    for learner in list(dict.fromkeys(tried))[:n_models]:
        numbers[learner.family] += 1
        labelled[f"{learner.family}_{numbers[learner.family]}"] = learner
    return labelled


def _variations(usual: list[Learner]) -> Iterator[Learner]:
    rng = np.random.default_rng(0)  # the same for every run, so that a label means one learner

    def near(value: float, factor: float = 2) -> float:
        return value * factor ** rng.uniform(-1, 1)

    for number in count():
        match one := usual[number % len(usual)]:
            case Boosting():
                leaves = max(2, round(near(one.leaves)))
                yield replace(one, leaves=leaves, rate=near(one.rate, 1.4), penalty=near(2, 4))
            case Bagging():
                yield replace(one, leaf_rows=round(near(4, 3)), column_share=near(0.5))
            case Perceptron():
                units = (round(near(one.units[0])), one.units[1])
                yield replace(one, units=units, decay=near(one.decay, 3))
            case Kernel():
                yield replace(one, sharpness=near(one.sharpness, 3), focus=rng.uniform(0, 0.8))
            case Linear():
                yield replace(one, pairs=int(rng.integers(4)) * 5)
            case Additive():
                knots, pairs = round(near(one.knots, 1.6)), round(near(one.pairs))
                yield replace(one, knots=knots, pairs=pairs, stiffness=rng.uniform(0, 3))
