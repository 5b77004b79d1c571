"""What variables are called in words, such as "Age (years)". A frame holds this in its `attrs`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

ATTRS_KEY = "variable_labels"


def with_variable_labels(frame: pd.DataFrame, labels: Mapping[str, Any]) -> pd.DataFrame:
    """`frame` itself, with those of the `labels` that say something about its columns."""
    names = set(map(str, frame.columns))
    if kept := {name: text for name, text in _tidy(labels).items() if name in names}:
        frame.attrs[ATTRS_KEY] = kept
    return frame


def variable_labels(data: Any) -> dict[str, str]:
    """By the text of the columns' names. A label that several share gets each one's name."""
    labels = _tidy(data.attrs.get(ATTRS_KEY) if isinstance(data, pd.DataFrame) else None)
    if not labels:
        return {}
    labels = {name: labels[name] for name in map(str, data.columns) if name in labels}
    counts = Counter(labels.get(name, name) for name in map(str, data.columns))
    return {
        name: text if counts[text] == 1 else f"{text} ({name})" for name, text in labels.items()
    }


def _tidy(labels: Any) -> dict[str, str]:
    pairs = labels.items() if isinstance(labels, Mapping) else ()
    texts = {str(name): " ".join(text.split()) for name, text in pairs if isinstance(text, str)}
    return {name: text for name, text in texts.items() if text not in ("", name)}
