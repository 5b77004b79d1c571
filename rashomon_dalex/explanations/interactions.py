"""`model_interactions`: Friedman and Popescu's (2008) H² statistics, and a test for each pair."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rashomon_dalex.arrays import Array
from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.data.rows import Rows
from rashomon_dalex.errors import InputError, check_choice, check_count
from rashomon_dalex.explanations.context import describe
from rashomon_dalex.explanations.cross_fitting import HELD_OUT, Judged, representatives
from rashomon_dalex.explanations.profile_options import sampling_seed
from rashomon_dalex.explanations.used_rows import UsedRows
from rashomon_dalex.inference import additivity
from rashomon_dalex.inference.glm import log_odds
from rashomon_dalex.inference.influence import q_values
from rashomon_dalex.limits import MAX_CROSSED_ROWS, check_limit
from rashomon_dalex.progress import progress_bar
from rashomon_dalex.results.base import RANGE, combine
from rashomon_dalex.results.facts import InteractionFacts
from rashomon_dalex.results.interactions import InteractionData
from rashomon_dalex.scoring.query import Crossing
from rashomon_dalex.scoring.scorer import Scorer
from rashomon_dalex.scoring.threads import one_blas_thread
from rashomon_dalex.selection.held_out import HeldOut
from rashomon_dalex.selection.pool import Selection

AUTO_ROWS = 200
DONORS_PER_PASS = 1_000
MOST_PAIRED = 10
MOST_TESTED_ROWS, BACKGROUND_ROWS, FEWEST_TESTED_MODELS = 10_000, 4, 6
ROUNDING = 1e-12
"""As a share of the predictions' variance."""


@dataclass(frozen=True, eq=False)
class InteractionOptions:
    positions: list[int]
    partner: int | None
    """The one variable that was named, which every pair then has."""
    on_log_odds: bool
    data: Any
    size: int | None
    seed: int
    verbose: bool

    @classmethod
    def checked(
        cls,
        dataset: Dataset,
        *,
        variables: Any,
        scale: str,
        data: Any,
        N: Any,
        random_state: Any,
        verbose: bool,
    ) -> InteractionOptions:
        check_choice("scale", scale, ["link", "response"])
        if isinstance(data, str):
            dataset.select(data)
        named, everything = dataset.positions(variables), dataset.positions(None)
        if len(everything) < 2:
            raise InputError("Interactions need two variables, and this set has one.")
        size = AUTO_ROWS if isinstance(N, str) and N == "auto" else N
        size = None if size is None else check_count("N", size, 2, MAX_CROSSED_ROWS)
        positions, partner = (everything, named[0]) if len(named) == 1 else (named, None)
        on_log_odds = scale == "link" and bool(dataset.target.classes)
        return cls(
            positions, partner, on_log_odds, data, size, sampling_seed(random_state), verbose
        )

    def scaled(self, predictions: Array) -> Array:
        return log_odds(predictions) if self.on_log_odds else predictions


def interactions(selection: Selection, options: InteractionOptions) -> InteractionData:
    used_rows = UsedRows.of(selection, options.data, options.size, options.seed)
    rows, scorer, positions = used_rows.rows, selection.scorer, options.positions
    check_limit("Rows for interactions", len(rows), MAX_CROSSED_ROWS, "Pass a smaller N.")
    shares = rows.row_weights / rows.row_weights.sum()

    def variance(values: Array) -> Array:
        """Members x any other axes, from those and then rows x outputs."""
        centred = values - (shares @ values)[..., None, :]
        return (centred**2).sum(axis=-1) @ shares

    with one_blas_thread(), progress_bar("Pairing", 3, options.verbose) as bar:
        whole = options.scaled(scorer.predict(rows))[:, None]
        total = variance(whole)

        def share(part: Array, of: Array) -> Array:
            return np.where(part > ROUNDING * total, part, 0) / np.where(of > 0, of, np.inf)

        alone, without = _dependences(scorer, rows, [[j] for j in positions], options)
        overall = share(variance(whole - alone - without), total)
        bar.update()
        pairs = _pairs(overall.mean(axis=0), options)
        blocks = [[positions[a], positions[b]] for a, b in pairs]
        joint, (first, second) = _dependences(scorer, rows, blocks, options)[0], np.transpose(pairs)
        beyond = variance(joint - alone[:, first] - alone[:, second])
        bar.update()
        p_values, tested, why = _tests(selection, blocks, options)
        bar.update()

    names = np.array([str(rows.names[j]) for j in positions], dtype=object)
    keys = pd.DataFrame({"variable": names[first], "other": names[second]})
    tables = _ranked(keys, share(beyond, total), share(beyond, variance(joint)), scorer.labels)
    n_pairs = len(positions) * (len(positions) - 1) // 2
    n_pairs = n_pairs if options.partner is None else len(positions) - 1
    if p_values is not None:
        tests = keys.assign(p_value=p_values, q_value=q_values(p_values, n_pairs))
        tables["estimates"] = tables["estimates"].merge(tests)
    by_variable = _ranked(pd.DataFrame({"variable": names}), overall, overall, scorer.labels)
    tables |= {"variables": by_variable["estimates"], "variable_models": by_variable["models"]}
    screened = (
        f"Of the {n_pairs:,} pairs, only those of the {MOST_PAIRED} variables that interact most "
        "were measured. The q-values allow for that choice; the p-values do not."
    )
    facts = describe(
        InteractionFacts,
        selection,
        [used_rows],
        [rows.columns[j] for j in positions],
        notes=[screened] * (len(pairs) < n_pairs),
        random_state=options.seed,
        on_log_odds=options.on_log_odds,
        tested_rows=tested and tested.facts(),
        why_no_test=why,
    )
    return InteractionData(tables, facts)


def _crossed(
    scorer: Scorer, rows: Rows, donors: Rows, blocks: list[list[int]], options: InteractionOptions
) -> Iterator[tuple[slice, Array]]:
    """For one batch of `rows` after another: members x rows x blocks x donors x outputs."""
    for part, batch in scorer.answer(Crossing(rows, donors=donors, blocks=tuple(blocks))):
        yield part, options.scaled(batch).reshape(*batch.shape[:2], len(blocks), len(donors), -1)


def _dependences(
    scorer: Scorer, rows: Rows, blocks: list[list[int]], options: InteractionOptions
) -> tuple[Array, Array]:
    """Members x blocks x rows x outputs: partial dependence on the block, and on all the rest."""
    shares = rows.row_weights / rows.row_weights.sum()
    shape = (len(scorer.models), len(blocks), len(rows), scorer.target.n_outputs)
    on_block, on_rest = np.zeros(shape), np.empty(shape)
    # A tree sorts the donors anew for each batch of rows, and few blocks leave room for many rows.
    step = max(1, DONORS_PER_PASS // len(rows))
    for some in (slice(start, start + step) for start in range(0, len(blocks), step)):
        for part, batch in _crossed(scorer, rows, rows, blocks[some], options):
            means = shares[part] @ batch.reshape(*batch.shape[:2], -1)
            on_block[:, some] += means.reshape(len(batch), *batch.shape[2:])
            on_rest[:, some, part] = (shares @ batch).swapaxes(1, 2)
    return on_block, on_rest


def _pairs(overall: Array, options: InteractionOptions) -> list[tuple[int, int]]:
    """Places in `options.positions`."""
    strongest = np.argsort(-overall, kind="stable").tolist()
    if options.partner is None:
        return list(combinations(sorted(strongest[:MOST_PAIRED]), 2))
    own = options.positions.index(options.partner)
    return [(own, other) for other in strongest if other != own][: MOST_PAIRED - 1]


def _ranked(
    keys: pd.DataFrame, shares: Array, h2: Array, labels: list[str]
) -> dict[str, pd.DataFrame]:
    order = np.argsort(-shares.mean(axis=0), kind="stable")
    tables = combine(keys.iloc[order], shares[:, order], labels, RANGE)
    tables["estimates"].insert(len(keys.columns) + 1, "h2", h2[:, order].mean(axis=0))
    tables["models"]["h2"] = h2[:, order].ravel()
    return tables


def _tests(
    selection: Selection, pairs: list[list[int]], options: InteractionOptions
) -> tuple[Array | None, UsedRows | None, str | None]:
    """The p-values and their rows, or else why there are none."""
    if not len(selection.dataset.test):
        return None, None, "it needs rows that the models were not trained on"
    scorer = selection.scorer
    if selection.pool.folds is not None:
        scorer = representatives(scorer, FEWEST_TESTED_MODELS)
    size = selection.sample_size("auto", MOST_TESTED_ROWS)
    judged = Judged.of(selection, scorer, HELD_OUT, size, options.seed)
    if judged.why_no_confidence:
        return None, None, judged.why_no_confidence
    held_out, rows = judged.held_out, judged.held_out.rows
    paired = sorted({j for pair in pairs for j in pair})
    rest = [j for j in range(len(rows.columns)) if j not in paired]
    mains = [[j] for j in paired] + [rest] * bool(rest)
    effects, joint = np.split(_effects(held_out, [*mains, *pairs], options), [len(mains)], axis=2)
    beyond = joint - effects[..., np.searchsorted(paired, pairs)].sum(axis=3)
    beyond *= beyond.var(axis=(0, 1)) > ROUNDING * effects.sum(axis=2).var()
    kinds = [rows.columns[j].is_categorical for j in paired]
    assert rows.y is not None
    p_values = additivity.p_values(
        additivity.additive_design(rows.x[:, paired], kinds, effects),
        beyond,
        selection.dataset.target.outcomes(rows.y).astype(float),
        held_out.units,
        on_log_odds=options.on_log_odds,
        cross_fitted=held_out.cross_fitted,
    )
    return p_values, judged.used_rows, None


def _effects(held_out: HeldOut, blocks: list[list[int]], options: InteractionOptions) -> Array:
    """Rows x outputs x blocks: how a row's block changes the predictions for a few other rows."""
    background = replace(held_out.rows, y=None).sample(BACKGROUND_ROWS, options.seed)
    effects = np.empty((len(held_out.rows), held_out.scorers[0].target.n_outputs, len(blocks)))
    for scorer, which in held_out.by_scorer():
        batches = _crossed(scorer, background, held_out.rows[which], blocks, options)
        changed = sum(batch.mean(axis=0).sum(axis=0) for _, batch in batches) / len(background)
        unchanged = options.scaled(scorer.predict(background)).mean(axis=(0, 1))
        effects[which] = (changed - unchanged).transpose(1, 2, 0)
    return effects
