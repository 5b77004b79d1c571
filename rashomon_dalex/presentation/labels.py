"""A result under the names that readers should see."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from rashomon_dalex.data.columns import level_text
from rashomon_dalex.errors import InputError
from rashomon_dalex.results.base import ResultData
from rashomon_dalex.results.facts import Facts, ProfileFacts, VariableFacts

Labels = Mapping[Any, str | Mapping[Any, str]]
LEVEL_COLUMNS = {
    "level": "variable",
    "level2": "variable2",
    "reference": "variable",
    "value": "variable",
}
"""Each with the column that says whose levels it holds."""


class Names:
    """`{name: text}` for a variable or any level, and `{variable: {level: text}}` for its own."""

    def __init__(self, labels: Any) -> None:
        if not isinstance(labels, Mapping):
            raise InputError(
                "labels must map variables and levels to texts, as in "
                "{'age': 'Age (years)', 'sex': {'m': 'Men'}}."
            )
        self._texts, self._levels = {}, {}
        for name, given in labels.items():
            if isinstance(given, Mapping):
                self._levels[level_text(name)] = {level_text(k): str(v) for k, v in given.items()}
            else:
                self._texts[level_text(name)] = str(given)

    def variable(self, name: str) -> str | None:
        """Among its levels, a variable's own name gives its title."""
        return self._texts.get(name, self._levels.get(name, {}).get(name))

    def level(self, variable: str, level: str) -> str:
        return self._levels.get(variable, {}).get(level, self._texts.get(level, level))


def with_labels[Data: ResultData](result: Data, labels: Labels) -> Data:
    names, facts = Names(labels), result.facts
    target = facts.set.target if facts.set else ""
    of_levels = {n for n, v in facts.variables.items() if v.kind == "categorical"}

    def relabelled(table: pd.DataFrame) -> pd.DataFrame:
        changed = {}
        for column, owner in LEVEL_COLUMNS.items():
            if {column, owner} <= set(table):
                changed[column] = _mapped(
                    table, [owner, column], lambda v, t: names.level(v, t) if v in of_levels else t
                )
        for column in table.columns.intersection(["group", "reference_group"]):
            changed[column] = _mapped(table, [column], lambda text: _group(text, facts, names))
        if "class" in table:
            changed["class"] = _mapped(table, ["class"], lambda text: names.level(target, text))
        return table.assign(**changed)

    # Importance may be of named groups of variables, which then have labels too.
    shown = result.tables["estimates"].get("variable", pd.Series()).unique()
    more = {
        n: VariableFacts(n, "numeric")
        for n in shown
        if n not in facts.variables and names.variable(n)
    }
    changes: dict[str, Any] = {
        "variables": {
            name: replace(one, label=names.variable(name) or one.label)
            for name, one in (facts.variables | more).items()
        },
        "groups": facts.groups and [names.variable(name) or name for name in facts.groups],
        "response": _response(facts.response, target, names),
        "set": facts.set and replace(facts.set, target=names.variable(target) or target),
        "is_labelled": True,
    }
    if isinstance(facts, ProfileFacts) and facts.reference:
        changes["reference"] = {
            name: names.level(name, text) if name in of_levels else text
            for name, text in facts.reference.items()
        }
    tables = {name: relabelled(table) for name, table in result.tables.items()}
    return type(result)(tables, replace(facts, **changes))


def _mapped(table: pd.DataFrame, keys: list[str], rename: Any) -> pd.Series:
    """The last of the key columns, renamed. Two values that differ must go on differing."""
    distinct = table[keys].dropna().drop_duplicates()
    distinct["new"] = [rename(*row) for row in distinct.to_numpy()]
    if (same := distinct["new"][distinct.duplicated([*keys[:-1], "new"])]).size:
        raise InputError(f"labels gives two levels the same name, {same.iloc[0]!r}.")
    new = table[keys].merge(distinct, "left", keys)["new"].astype(object).set_axis(table.index)
    return new.where(new.notna(), None)


def _group(text: str, facts: Facts, names: Names) -> str:
    """A group's name has one part for each of its variables."""
    variables = facts.groups or []
    if (whole := names.level(variables[0] if len(variables) == 1 else "", text)) != text:
        return whole
    between = ", " if facts.groups_are_cut else " / " if " / " in text else "_"
    parts = text.split(between) if len(variables) > 1 else [text]
    if len(parts) != len(variables):
        return text
    for k, (name, part) in enumerate(zip(variables, parts, strict=True)):
        title = names.variable(name) or name
        if not facts.groups_are_cut:
            parts[k] = names.level(name, part)
        elif part.startswith(f"{name} = "):
            parts[k] = f"{title} = {names.level(name, part.removeprefix(f'{name} = '))}"
        else:
            parts[k] = f" {part} ".replace(f" {name} ", f" {title} ", 1)[1:-1]
    return text if between.join(parts) == text else between.replace("_", " / ").join(parts)


def _response(response: str, target: str, names: Names) -> str:
    title = names.variable(target)
    if not response.startswith("P("):
        return f"Predicted {title}" if title else response
    name, _, shown = response[2:-1].rpartition(" = ")
    return f"P({title or name} = {names.level(target, shown)})"
