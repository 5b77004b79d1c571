"""Small neural networks with two rectified layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.fast.families import adam
from rashomon_dalex.backends.fast.families.features import by_column, design, features_of
from rashomon_dalex.backends.fast.families.learner import Learner, Validation, has_stalled
from rashomon_dalex.backends.fast.layout import LINKS, Arrays
from rashomon_dalex.backends.fast.sample import Sample
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.scoring.splines import Basis, SplineBasis

MOST_STEPS = 30
PATIENCE = 5
FEWEST_BATCHES = 15
"""In a step, which is otherwise one pass over the rows."""
LINK_CODES = {"identity": adam.IDENTITY, "logistic": adam.LOGISTIC, "softmax": adam.SOFTMAX}


@dataclass(frozen=True)
class Perceptron(Learner):
    family = "Network"
    units: tuple[int, int]
    rate: float
    decay: float

    @property
    def cost(self) -> float:
        return 1.5 + 0.04 * self.units[0]

    def fit(self, sample: Sample, steps: float, seed: int) -> Arrays:
        layers = next(islice(self.training(sample, seed), int(steps) - 1, None))
        return read_layers(layers, sample)

    def trial(self, sample: Sample, parts: Sequence[Rows], seed: int) -> list[Validation]:
        inputs = [design(inputs_of(sample), part.x) for part in parts]
        held = [sample.with_rows(part) for part in parts]
        found = [Validation([], np.empty(0)) for _ in parts]
        for layers in islice(self.training(sample, seed), MOST_STEPS):
            for k, (losses, _) in enumerate(found):
                if not has_stalled(losses, PATIENCE):
                    outputs = LINKS[sample.link()](forward(layers, inputs[k]))
                    losses.append(held[k].weights @ ((outputs - held[k].outcomes) ** 2).sum(axis=1))
                    if np.argmin(losses) == len(losses) - 1:
                        found[k] = Validation(losses, outputs * sample.scale + sample.centre)
            if all(has_stalled(one.losses, PATIENCE) for one in found):
                break
        return found

    def training(self, sample: Sample, seed: int) -> Iterator[list[Array]]:
        """The layers after each step. The last row of each holds its biases."""
        rng, n_rows = np.random.default_rng(seed), len(sample)
        x, y, w = (
            np.ascontiguousarray(values, np.float32)
            for values in (
                design(inputs_of(sample), sample.rows.x),
                sample.outcomes,
                sample.weights,
            )
        )
        sizes = np.array([x.shape[1], *self.units, y.shape[1]])
        state = np.zeros((5, sum((a + 1) * b for a, b in pairwise(sizes))), np.float32)
        weights, mean, decay = (_layers(state[k], sizes) for k in (0, 3, 4))
        for layer, own_decay in zip(weights, decay, strict=True):
            layer[:] = rng.normal(0, 0.7 / np.sqrt(len(layer)), layer.shape)
            own_decay[:-1] = self.rate * self.decay * np.sqrt(4000 / n_rows)
        if sample.target.classes:
            shares = (w @ y + 0.5) / (n_rows + 1)
            weights[-1][-1] = np.log(shares if y.shape[1] > 1 else shares / (1 - shares))
        batch = int(np.clip(np.sqrt(n_rows), 32, 256))
        n_batches, link = max(FEWEST_BATCHES, n_rows // batch), LINK_CODES[sample.link()]
        n_done = 0
        while True:
            batches = np.resize(rng.permutation(n_rows), (n_batches, batch))
            adam.descend(state, sizes, x, y, w, batches, link, n_done, self.rate, state[4])
            n_done += n_batches
            yield [layer.astype(np.float64) for layer in mean]


def _layers(vector: Array, sizes: Array) -> list[Array]:
    return list(adam.layers_of(vector, sizes))


def inputs_of(sample: Sample) -> dict[int, Basis]:
    return {j: feature.basis for j, feature in features_of(sample).items()}


def forward(layers: list[Array], units: Array) -> Array:
    for layer in layers[:-1]:
        units = np.maximum(units @ layer[:-1] + layer[-1], 0)
    return units @ layers[-1][:-1] + layers[-1][-1]


def read_layers(layers: list[Array], sample: Sample) -> Arrays:
    """The first layer takes the columns as they are, and the last gives the target's own units."""
    first, second, last = layers
    functions, n_columns = inputs_of(sample), len(sample.n_levels)
    slopes, if_missing = np.zeros((2, n_columns, first.shape[1]))
    bias, origins, tables = first[-1].copy(), np.zeros(n_columns), {}
    for j, weights in by_column(functions, first).items():
        if isinstance(basis := functions[j], SplineBasis):
            low, high, missing = basis.table @ weights
            origins[j], slopes[j] = basis.knots.mean(), (high - low) / np.ptp(basis.knots)
            bias += (low + high) / 2
            if_missing[j] = missing - (low + high) / 2
        else:
            tables[f"table.{j}"] = basis.table @ weights
    return tables | {
        "kind": "network",
        "link": sample.link(),
        "bias": bias,
        "slopes": slopes,
        "origins": origins,
        "if_missing": if_missing,
        "weights.0": second[:-1],
        "biases.0": second[-1],
        "weights.1": last[:-1] * sample.scale,
        "biases.1": last[-1] * sample.scale + sample.centre,
    }
