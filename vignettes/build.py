"""Run the vignettes, and refresh their output and figures: `python vignettes/build.py [FILE ...]`.

Each `python` block runs as a notebook's cell would. What it prints goes into a `text` block below
it, and a Figure that it ends with goes into the image that is linked below it.
"""

import ast
import contextlib
import io
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

HERE = Path(__file__).absolute().parent
CELL = re.compile(
    r"^```python\n(?P<code>.*?)^```\n(?:\n```text\n.*?^```\n)?"
    r"(?P<link>\n!\[[^\]]*\]\((?P<image>[^)]+)\)\n)?",
    re.DOTALL | re.MULTILINE,
)
SMALL_BUDGET = re.compile(r"<!-- small budget: `(.*?)` becomes `(.*?)` -->")
DPI, COLOURS = 130, 128


def vignettes() -> list[Path]:
    return sorted(HERE.glob("[0-9]-*.md"))


def build(source: Path, into: Path, *, small: bool = False) -> dict[str, Any]:
    """Write the vignette and its figures to the folder `into`, and return its variables."""
    text, variables = source.read_text(encoding="utf-8"), dict[str, Any]()
    for full, reduced in SMALL_BUDGET.findall(text) if small else ():
        if text.count(full) < 2:
            raise ValueError(f"{source.name} has no {full!r} to make smaller.")
        text = text.replace(full, reduced)

    def refreshed(cell: re.Match[str]) -> str:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            value = _run(cell["code"], variables, source.name)
            if cell["image"]:
                _save(value, into / cell["image"])
            elif value is not None:
                print(repr(value))
        plt.close("all")
        output = re.sub(r" +$", "", printed.getvalue().rstrip(), flags=re.MULTILINE)
        block = f"\n```text\n{output}\n```\n" if output else ""
        return f"```python\n{cell['code']}```\n{block}{cell['link'] or ''}"

    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        text = CELL.sub(refreshed, text)
    (into / source.name).write_text(text, encoding="utf-8")
    return variables


def _run(code: str, variables: dict[str, Any], name: str) -> Any:
    """The value of the last line, if that is an expression."""
    tree = ast.parse(code)
    last = tree.body[-1]
    if not isinstance(last, ast.Expr):
        return exec(compile(tree, name, "exec"), variables)
    exec(compile(ast.Module(tree.body[:-1], []), name, "exec"), variables)
    return eval(compile(ast.Expression(last.value), name, "eval"), variables)


def _save(figure: Figure, path: Path) -> None:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=DPI)
    path.parent.mkdir(exist_ok=True)
    image = Image.open(drawn).convert("RGB")
    image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


if __name__ == "__main__":
    plt.switch_backend("Agg")
    for file in [Path(name) for name in sys.argv[1:]] or vignettes():
        print(file.name)
        build(file, HERE)
