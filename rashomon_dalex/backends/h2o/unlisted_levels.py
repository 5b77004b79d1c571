"""Which way a level goes at a split that lists it on neither side.

With more than 32 levels, H2O stores a split only over the range of levels that its training rows
had there. The others go the way of a missing value, which `H2OTree` leaves out wherever missing
values cannot arrive. So rows are made that reach those splits, and H2O's
`predict_leaf_node_assignment` says where they went.
"""

from dataclasses import dataclass

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import rest
from rashomon_dalex.backends.h2o.description import Description
from rashomon_dalex.backends.h2o.frames import Field, download, uploaded
from rashomon_dalex.scoring.forest import Trees
from rashomon_dalex.scoring.model import Unsupported

SHORT_SET = 32
"""A split among the first 32 levels covers all 32, so these can go another way than the rest."""
MOST_PATHS = 20_000_000


@dataclass(eq=False)
class LevelSplits:
    """The splits on one categorical column: nodes x (the model's levels, then missing)."""

    nodes: Array
    go_right: Array
    is_known: Array


def settle(
    trees: Trees, splits: dict[int, LevelSplits], model: Description, names: dict[int, str]
) -> None:
    """Fill in `go_right` for every level that can reach its node. `names` are by column."""
    if all(s.go_right.shape[1] <= SHORT_SET + 1 for s in splits.values()):
        return
    parents = np.full(len(trees.left), -1)
    inner = np.flatnonzero(trees.left >= 0)
    parents[trees.left[inner]] = parents[trees.right[inner]] = inner
    n_paths = 0
    while questions := [
        (j, row, levels)
        for j, of_column in splits.items()
        for row, levels in _open_levels(trees, parents, of_column)
    ]:
        n_paths += len(questions) * len(trees.roots)
        if n_paths > MOST_PATHS:
            raise Unsupported("its trees leave too many levels unlisted")
        nodes = np.array([splits[j].nodes[row] for j, row, _ in questions])
        made = [_row_reaching(node, trees, parents, splits) for node in nodes.tolist()]
        x = np.full((len(made), max(names) + 1), np.nan)
        for values, (found, _), (j, _, levels) in zip(x, made, questions, strict=True):
            values[list(found)] = list(found.values())
            values[j] = levels[0]
        fields = [Field(name, x[:, j], model.domains[name]) for j, name in names.items()]
        paths = _paths(model, fields, np.searchsorted(trees.roots, nodes, "right") - 1)
        for (j, row, levels), (_, expected), path in zip(questions, made, paths, strict=True):
            if not path.startswith(expected):
                raise Unsupported("a row took another path than its trees describe")
            splits[j].go_right[row, levels] = path[len(expected)] == "R"
            splits[j].is_known[row, levels] = True


def _open_levels(trees: Trees, parents: Array, splits: LevelSplits) -> list[tuple[int, Array]]:
    """Each split's levels that are known to arrive but not where they go, in sets that go alike."""
    row_of = np.full(len(parents) + 1, -1)
    row_of[splits.nodes] = np.arange(len(splits.nodes))
    below = splits.nodes.copy()  # climbs to just under the nearest split on the same column
    while (climbing := (parents[below] >= 0) & (row_of[parents[below]] < 0)).any():
        below[climbing] = parents[below[climbing]]
    above, came_right = row_of[parents[below]], trees.right[parents[below]] == below

    arrives, done = np.ones_like(splits.is_known), above < 0
    while (ready := ~done & done[above]).any():
        up = above[ready]
        arrives[ready] = (
            arrives[up] & splits.is_known[up] & (splits.go_right[up] == came_right[ready, None])
        )
        done |= ready
    is_open = arrives & ~splits.is_known
    return [
        (int(row), start + np.flatnonzero(part[row]))
        for start, part in ((0, is_open[:, :SHORT_SET]), (SHORT_SET, is_open[:, SHORT_SET:]))
        for row in np.flatnonzero(part.any(axis=1))
    ]


def _row_reaching(
    node: int, trees: Trees, parents: Array, splits: dict[int, LevelSplits]
) -> tuple[dict[int, float], str]:
    """Values by column that lead to `node`, and the path there as H2O spells it."""
    bounds: dict[int, list[float]] = {}
    allowed: dict[int, Array] = {}
    path = ""
    while (parent := parents[node]) >= 0:
        j, is_right = int(trees.column[parent]), trees.right[parent] == node
        if j in splits:
            row = np.searchsorted(splits[j].nodes, parent)
            passes = splits[j].is_known[row] & (splits[j].go_right[row] == is_right)
            allowed[j] = passes & allowed.get(j, True)
        else:
            interval = bounds.setdefault(j, [-np.inf, np.inf])
            cut = np.inf if np.isnan(trees.threshold[parent]) else trees.threshold[parent]
            interval[:] = (
                (max(interval[0], cut), interval[1])
                if is_right
                else (interval[0], min(interval[1], cut))
            )
        node, path = parent, "LR"[int(is_right)] + path
    values = {
        j: float(passes[:-1].argmax()) if passes[:-1].any() else np.nan
        for j, passes in allowed.items()
    }
    for j, (low, high) in bounds.items():
        values[j] = (
            np.clip(0, low, np.nextafter(np.float32(high), -np.inf)) if low < high else np.nan
        )
    return values, path


def _paths(model: Description, fields: list[Field], tree_of_row: Array) -> list[str]:
    with uploaded(fields) as frame, rest.temporary_key() as key:
        rest.predict(
            model.model_id, frame, key, leaf_node_assignment=True, leaf_node_assignment_type="Path"
        )
        table = download(key)
    return [table.column(tree)[row].as_py() for row, tree in enumerate(tree_of_row.tolist())]
