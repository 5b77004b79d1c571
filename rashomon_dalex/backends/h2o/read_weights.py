"""GLMs, neural networks and metalearners, read from their coefficients and weights."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rashomon_dalex.arrays import Array
from rashomon_dalex.backends.h2o.description import Description
from rashomon_dalex.backends.h2o.frames import download_numbers
from rashomon_dalex.backends.h2o.read_trees import LOG_LINKED
from rashomon_dalex.data.rows import Rows, Schema
from rashomon_dalex.scoring import links
from rashomon_dalex.scoring.model import Model, Unsupported
from rashomon_dalex.scoring.network import Network, Terms
from rashomon_dalex.scoring.probes import UNSEEN_LEVEL
from rashomon_dalex.scoring.query import MISSING
from rashomon_dalex.scoring.stack import Stack

SMALLEST_PROBABILITY = 1e-9
SMALLEST_LOGIT = -19.0
DEFAULT_DROPOUT = 0.5
ACTIVATIONS = ("Rectifier", "Tanh")


def read_glm(model: Description, sample: Rows, predict: Callable[[Rows], Array]) -> Network:
    coefficients = _coefficients(model)
    link, unlink = _glm_links(model)
    columns, zero = sample.columns, np.zeros(model.n_outputs)
    terms = _no_terms(columns, coefficients["Intercept"])
    for name, j in model.positions(columns).items():
        if (domain := model.domains[name]) is None:
            terms.slopes[j] = coefficients.get(name, zero)
        else:
            by_level = np.array([*(coefficients.get(f"{name}.{v}", zero) for v in domain), zero])
            terms.by_slot[j] = by_level[model.model_levels(name, columns[j])]
    _measure_imputation(terms, model, sample, lambda rows: unlink(predict(rows)))
    return Network(terms=terms, link=link)


def _measure_imputation(
    terms: Terms, model: Description, sample: Rows, predict_raw: Callable[[Rows], Array]
) -> None:
    """H2O does not list what a GLM puts in place of missing and unseen values, so ask it."""
    positions = model.positions(sample.columns)
    known = {
        j: model.model_levels(name, sample.columns[j]) < len(domain)
        for name, j in positions.items()
        if (domain := model.domains[name])
    }
    complete = np.nan_to_num(sample.x)
    for j, is_known in known.items():
        complete[:, j] = is_known[MISSING + 1 :].argmax()
    # The link is inverted most precisely where the linear predictor is small.
    start = complete[np.abs(terms.total(complete)).max(axis=1).argmin()]
    changes = [(j, np.nan) for j in positions.values()]
    changes += [(j, len(sample.columns[j].levels)) for j in known]
    rows = sample.with_x(np.tile(start, (len(changes) + 1, 1)))
    for row, (j, value) in zip(rows.x, changes, strict=False):
        row[j] = value
    for j in known:
        rows = rows.with_column(j, rows.columns[j].with_levels([UNSEEN_LEVEL]))
    raw = predict_raw(rows)
    if not np.isfinite(raw).all():
        raise Unsupported("it gives no prediction for rows with missing values")
    measured = [
        terms.of_column(j, start[j : j + 1])[0] + shift
        for (j, _), shift in zip(changes, raw[:-1] - raw[-1], strict=True)
    ]
    for (j, value), term in zip(changes, measured, strict=True):
        if j not in known:
            terms.if_missing[j] = term
            continue
        is_missing = np.arange(len(known[j])) == MISSING
        terms.by_slot[j][is_missing if np.isnan(value) else ~known[j] & ~is_missing] = term


def read_network(model: Description, columns: Schema) -> Network:
    output, parameters = model.output, model.parameters
    if not output.get("weights"):
        raise Unsupported("it was trained without export_weights_and_biases")
    activation = parameters["activation"].removesuffix("WithDropout")
    if activation not in ACTIVATIONS or not parameters["use_all_factor_levels"]:
        raise Unsupported(f"its activation, {activation}, or its coding of levels is not read")
    weights = [download_numbers(key["name"]).T for key in output["weights"]]
    biases = [download_numbers(key["name"])[:, 0] for key in output["biases"]]
    if activation != parameters["activation"]:
        ratios = parameters["hidden_dropout_ratios"] or [DEFAULT_DROPOUT] * (len(weights) - 1)
        for after, dropped in zip(weights[1:], ratios, strict=True):
            after *= 1 - dropped

    terms, first = _no_terms(columns, biases[0]), weights[0]
    offsets, positions = output["catoffsets"] or [0], model.positions(columns)
    for i, (name, j) in enumerate(positions.items()):  # H2O puts the categorical columns first
        if model.domains[name] is not None:
            terms.by_slot[j] = first[offsets[i] + model.model_levels(name, columns[j])]
            continue
        k = i - (len(offsets) - 1)
        terms.slopes[j] = first[offsets[-1] + k] * (
            output["normmul"][k] if output["normmul"] else 1
        )
        terms.centres[j] = output["normsub"][k] if output["normsub"] else 0

    link: links.Link = links.softmax
    if len(model.classes) == 2:
        weights[-1], biases[-1], link = np.diff(weights[-1]), np.diff(biases[-1]), links.logistic
    elif not model.classes:
        link = np.exp if parameters["distribution"] in LOG_LINKED else links.identity
        if output["normrespmul"]:
            weights[-1] = weights[-1] / output["normrespmul"][0]
            biases[-1] = biases[-1] / output["normrespmul"][0] + output["normrespsub"][0]
    layers = [(np.ascontiguousarray(w), b) for w, b in zip(weights[1:], biases[1:], strict=True)]
    return Network(terms=terms, layers=layers, is_rectified=activation == "Rectifier", link=link)


def read_stack(model: Description, metalearner: Description, base: Callable[[str], Model]) -> Stack:
    if metalearner.algo != "glm":
        raise Unsupported(f"its metalearner is a {metalearner.family}")
    coefficients, zero = _coefficients(metalearner), np.zeros(model.n_outputs)
    # H2O names the probability of class 1 "p1", and that of class A "A".
    outputs = [f"p{name}" if re.fullmatch(r"[+-]?\d+", name) else name for name in model.classes]
    suffixes = [f"/{name}" for name in outputs] if model.n_outputs > 1 else [""]
    weights = {
        key["name"]: np.array([coefficients.get(key["name"] + end, zero) for end in suffixes])
        for key in model.parameters["base_models"]
    }
    used = {name: matrix for name, matrix in weights.items() if matrix.any()}
    takes_logits = model.classes and model.parameters["metalearner_transform"] == "Logit"
    return Stack(
        bases=[base(name) for name in used],
        weights=list(used.values()),
        intercept=coefficients["Intercept"],
        transform=_clipped_logit if takes_logits else links.identity,
        link=_glm_links(metalearner)[0],
    )


def _clipped_logit(probabilities: Array) -> Array:
    odds = np.clip(probabilities, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
    odds /= 1 - odds
    return np.maximum(np.log(odds, out=odds), SMALLEST_LOGIT, out=odds)


def _no_terms(columns: Schema, bias: Array) -> Terms:
    shape = (len(columns), len(bias))
    return Terms(bias, np.zeros(shape), np.zeros(len(columns)), np.zeros(shape), {})


def _coefficients(model: Description) -> dict[str, Array]:
    if model.parameters.get("interactions") or model.parameters.get("interaction_pairs"):
        raise Unsupported("it has interaction terms")
    rows = model.output["coefficients_table"].cell_values
    return {row[0]: np.array(row[1 : 1 + model.n_outputs], dtype=np.float64) for row in rows}


def _glm_links(model: Description) -> tuple[links.Link, links.Link]:
    """The inverse link and the link."""
    name = model.parameters["link"]
    if name == "tweedie":
        name = {0: "log", 1: "identity"}.get(model.parameters["tweedie_link_power"], name)
    known: dict[str, Any] = {
        "identity": (links.identity, links.identity),
        "logit": (links.logistic, lambda p: np.log(p / (1 - p))),
        "log": (np.exp, np.log),
        "inverse": (np.reciprocal, np.reciprocal),
    }
    if model.parameters["family"] == "multinomial":
        return links.softmax, np.log
    if name not in known:
        raise Unsupported(f"its link, {name}, is not read")
    return known[name]
