"""GBM, DRF, XRT and XGBoost models, read through the endpoint behind `H2OTree`."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import orjson
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o import transport
from rashomon_dalex.backends.h2o.description import Description
from rashomon_dalex.backends.h2o.unlisted_levels import LevelSplits, settle
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.answers import FormulaAnswers
from rashomon_dalex.scoring.forest import Forest, Trees, TreeTable, threshold_on_doubles
from rashomon_dalex.scoring.model import Unsupported
from rashomon_dalex.scoring.query import Query, level_counts

XGBOOST_BASE_SCORE = 0.5
LOG_LINKED = ("poisson", "gamma", "tweedie")
NODE_FIELDS = ("left_children", "features", "thresholds", "nas", "levels", "predictions")


def read_forest(model: Description, sample: Rows, predict: Callable[[Rows], Array]) -> Forest:
    columns = sample.columns
    if model.parameters.get("booster") == "gblinear":
        raise Unsupported("it is a linear XGBoost model")
    if model.parameters.get("binomial_double_trees"):
        raise Unsupported("H2O shows only half of its double trees")
    n_rounds = int(model.output["model_summary"]["number_of_trees"][0])
    classes: list[Any] = model.classes if model.n_outputs > 1 else [None]
    nodes, sizes = _fetch(model, n_rounds, classes)
    trees, feature_codes, features = _structure(
        nodes, sizes, np.tile(range(len(classes)), n_rounds)
    )
    settings: dict[str, Any] = {"n_levels": level_counts(columns), "offset": np.zeros(len(classes))}
    link = _link(model)
    if model.algo == "xgboost":
        _place_one_hot_splits(trees, feature_codes, features, model, columns)
        margin = {links.logistic: 0, np.exp: np.log(XGBOOST_BASE_SCORE)}.get(
            link, XGBOOST_BASE_SCORE
        )
        settings["offset"] += margin
        settings |= {"float32": True, "missing_range": (0, 0) if model.output["sparse"] else None}
        link = link if link is links.identity else links.in_float32(link)
    else:
        _place_splits(trees, feature_codes, features, nodes["levels"], model, columns)
        if model.algo == "gbm":
            settings["offset"] += model.output["init_f"]
        else:
            settings["scale"], link = 1 / n_rounds, _vote_link(len(model.classes))
    forest = Forest(trees=TreeTable(trees, settings["n_levels"]), link=link, **settings)
    if 1 in sizes and not model.parameters.get("balance_classes"):
        _measure_single_leaves(forest, model, sample, predict(sample))
    return forest


def _measure_single_leaves(forest: Forest, model: Description, sample: Rows, own: Array) -> None:
    """`H2OTree` gives every root the value 0, also where it is the tree's only leaf."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if model.algo == "drf":
            raw = 1 - own if len(model.classes) == 2 else own
        elif len(model.classes) == 2:
            raw = np.log(own / (1 - own))
        else:
            raw = own if _link(model) is links.identity else np.log(own)
        query = Query(sample)
        lacking = raw - forest.raw(query, FormulaAnswers(query, {}))[:, 0]
        if model.n_outputs > 1:  # a softmax shows only the differences between classes
            lacking -= lacking[:, :1]
        forest.offset += np.nan_to_num(np.median(lacking, axis=0))


def _link(model: Description) -> links.Link:
    if model.classes:
        return links.softmax if model.n_outputs > 1 else links.logistic
    return np.exp if model.parameters["distribution"] in LOG_LINKED else links.identity


def _vote_link(n_classes: int) -> links.Link:
    if n_classes == 2:
        return lambda first_class: 1 - first_class
    return links.shares if n_classes else links.identity


def _fetch(
    model: Description, n_rounds: int, classes: list[Any]
) -> tuple[dict[str, list[Any]], list[int]]:
    queries = [
        {"model": model.model_id, "tree_number": number, "plain_language_rules": "FALSE"}
        | ({} if name is None else {"tree_class": name})
        for number in range(n_rounds)
        for name in classes
    ]
    nodes: dict[str, list[Any]] = {field: [] for field in NODE_FIELDS}
    sizes = []
    for reply in transport.get_each("/3/Tree", queries):
        tree = orjson.loads(_without_descriptions(reply))
        sizes.append(len(tree["left_children"]))
        for field, values in nodes.items():
            values += tree[field]
    return nodes, sizes


def _without_descriptions(reply: bytes) -> bytes:
    """Most of a reply is prose about each node. Quotes within JSON text are escaped, so these
    marks can only be keys."""
    start, stop = reply.find(b'"descriptions":['), reply.rfind(b'"levels":[')
    return reply[:start] + reply[stop:] if 0 <= start < stop else reply


def _structure(
    nodes: dict[str, list[Any]], sizes: list[int], outputs: Array
) -> tuple[Trees, Array, list[str]]:
    """The trees without their columns; each node's feature as a code; the features' names."""
    is_split = np.array(nodes["left_children"]) >= 0
    roots = np.cumsum([0, *sizes[:-1]])
    # H2O lists a tree level by level, so its k-th split has its children at 2k + 1 and 2k + 2.
    earlier_splits: Array = np.cumsum(is_split) - is_split
    left = np.repeat(roots - 2 * earlier_splits[roots], sizes) + 2 * earlier_splits + 1
    feature_codes, features = pd.factorize(np.array(nodes["features"], dtype=object))
    trees = Trees(
        left=np.where(is_split, left, -1),
        right=left + 1,
        column=np.zeros(len(left), dtype=np.int64),
        threshold=_float32(nodes["thresholds"]),
        missing_right=np.array(nodes["nas"], dtype=object) == "RIGHT",
        value=_float32(nodes["predictions"]),
        roots=roots,
        outputs=outputs,
    )
    return trees, np.where(is_split, feature_codes, -1), list(features)


def _float32(numbers: list[Any]) -> Array:
    """JSON holds a float32 as its shortest decimal, and NaN as text."""
    return np.array(numbers, dtype=object).astype(np.float32).astype(np.float64)


def _place_splits(
    trees: Trees,
    feature_codes: Array,
    features: list[str],
    node_levels: list[list[int] | None],
    model: Description,
    columns: Schema,
) -> None:
    positions, splits = model.positions(columns), {}
    for code, name in enumerate(features):
        members = np.flatnonzero(feature_codes == code)
        trees.column[members] = positions[name]
        if (domain := model.domains[name]) is not None:
            splits[positions[name]] = _level_splits(trees, members, node_levels, len(domain))
    names = {j: name for name, j in positions.items()}
    settle(trees, splits, model, names)
    for j, of_column in splits.items():
        by_slot = model.model_levels(names[j], columns[j])
        trees.level_splits.append((of_column.nodes, of_column.go_right[:, by_slot]))


def _level_splits(
    trees: Trees, members: Array, node_levels: list[list[int] | None], n_levels: int
) -> LevelSplits:
    """A split on categories is a threshold on the level's number, or parts the missing from the
    rest, or lists the levels of each child."""
    go_right = np.arange(n_levels + 1) >= trees.threshold[members, None]
    go_right[:, -1] = trees.missing_right[members]
    sides = [
        [node_levels[child] or () for child in children[members].tolist()]
        for children in (trees.left, trees.right)
    ]
    counts = np.array([list(map(len, side)) for side in sides])
    has_lists = counts.any(axis=0) & np.isnan(trees.threshold[members])
    is_known = np.ones_like(go_right)
    is_known[has_lists, :-1] = False
    for is_right, side in enumerate(sides):
        levels = np.fromiter(chain.from_iterable(side), dtype=np.int64)
        rows = np.repeat(np.arange(len(members)), counts[is_right])
        listed = rows[has_lists[rows]], levels[has_lists[rows]]
        go_right[listed], is_known[listed] = is_right, True
    return LevelSplits(members, go_right, is_known)


def _place_one_hot_splits(
    trees: Trees, feature_codes: Array, features: list[str], model: Description, columns: Schema
) -> None:
    """XGBoost sees a categorical column as one indicator per level, named `column.level`."""
    positions = model.positions(columns)
    meanings: dict[str, list[tuple[str, int | None]]] = {}
    for name in positions:
        if (domain := model.domains[name]) is None:
            meanings.setdefault(name, []).append((name, None))
            continue
        for level, text in enumerate([*domain, "missing(NA)"]):
            meanings.setdefault(f"{name}.{text}", []).append((name, level))
    trees.threshold = threshold_on_doubles(trees.threshold, strict=False, float32=True)
    by_slot = {n: model.model_levels(n, columns[j]) for n, j in positions.items()}
    for code, feature in enumerate(features):
        if len(meanings.get(feature, ())) != 1:
            raise Unsupported(f"its feature name {feature!r} does not identify one column")
        name, hot = meanings[feature][0]
        members = np.flatnonzero(feature_codes == code)
        trees.column[members] = positions[name]
        if hot is not None:
            thresholds = trees.threshold[members, None]
            if_cold = (
                trees.missing_right[members, None] if model.output["sparse"] else thresholds <= 0
            )
            trees.level_splits.append(
                (members, np.where(by_slot[name] == hot, thresholds <= 1, if_cold))
            )
