"""Write docs/api.md from the docstrings: `python docs/make_api.py`. A test checks that it is."""

import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

import rashomon_dalex as rd
from rashomon_dalex.presentation import results
from rashomon_dalex.verbs import Verbs

OPENING = """# API reference

This page is generated from the docstrings, so `help()` shows the same.

```python
import rashomon_dalex as rd
```

Bad data or options raise `rd.InputError`, before any training. A model that fails raises
`rd.ModelError`, and H2O `rd.ServerError`. Notices are an `rd.RashomonWarning`. Results are plain
data, and work after H2O has stopped.
"""


def of(prefix: str, owner: Any, names: str) -> dict[str, Any]:
    return {f"{prefix}.{name}": getattr(owner, name) for name in names.split()}


def others(owner: type, *taken: str) -> str:
    return " ".join(name for name in dir(owner) if name[0] != "_" and name not in taken)


VERBS = others(Verbs)
SECTIONS = {
    "Making a set": of("rd", rd, "read automl fit RashomonSet plan_automl load explain"),
    "Explaining it": of("rset", rd.RashomonSet, VERBS),
    "The set itself": of("rset", rd.RashomonSet, others(rd.RashomonSet, *VERBS.split())),
    "Every result": of(
        "result",
        results.Result,
        "to_frame summary plot caption with_labels save result title notes info",
    ),
    "Profiles": of(
        "profile",
        rd.RashomonProfile,
        "summary plot relative_to with_band centered distance_to disagreement profiles",
    )
    | of("rd.RashomonProfile", rd.RashomonProfile, "from_profiles")
    | of("surface", results.RashomonSurface, "interaction_only"),
    "Other results": of("contrast", results.RashomonContrast, "summary sentences covariance")
    | of("interactions", results.RashomonInteractions, "summary")
    | of("performance", results.RashomonPerformance, "summary"),
}


def signature(name: str, call: Any) -> str:
    given = inspect.signature(call).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in given if one.name != "self"]
    text = re.sub("'([^']*)'", r'"\1"', name + str(inspect.Signature(bare)))
    return textwrap.fill(text, 100, subsequent_indent="    ")


def as_markdown(paragraph: str) -> str:
    heading, _, body = paragraph.partition("\n")
    if not (heading.endswith(":") and body.startswith(" ")):
        return " ".join(paragraph.split())
    body = textwrap.dedent(body)
    if heading == "Example:":
        return f"```text\n{body}\n```"
    if heading in ("Returns:", "References:"):
        return f"**{heading}** {' '.join(body.split())}"
    entries = (" ".join(entry.split()).split(": ", 1) for entry in re.split(r"\n(?=\S)", body))
    lines = [f"- `{names.replace(', ', '`, `')}`: {text}" for names, text in entries]
    return "\n".join([f"{heading}\n"] * (heading != "Args:") + lines)


def page() -> str:
    parts = [OPENING.strip()]
    for title, calls in SECTIONS.items():
        parts.append(f"## {title}")
        for name, call in calls.items():
            parts.append(f"### `{name}`")
            parts += [f"```text\n{signature(name, call)}\n```"] if callable(call) else []
            parts += map(as_markdown, (inspect.getdoc(call) or "").split("\n\n"))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
