"""The vignettes run on a small budget, and what their text claims still holds."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

FOLDER = Path(__file__).parents[1] / "vignettes"
BUILDER = runpy.run_path(str(FOLDER / "build.py"))


@pytest.fixture
def built(tmp_path):
    """Runs a vignette, and gives its variables and its new text."""

    def build(number):
        source = BUILDER["vignettes"]()[number - 1]
        variables = BUILDER["build"](source, tmp_path, small=True)
        old, new = (file.read_text(encoding="utf-8") for file in (source, tmp_path / source.name))
        assert old.count("```text") == new.count("```text"), "Run python vignettes/build.py."
        for image in re.findall(r"!\[.*\]\((.*)\)", old):
            assert np.asarray(Image.open(tmp_path / image).convert("L")).std() > 10
            assert (FOLDER / image).stat().st_size < 60_000
        return variables, new

    return build


def test_from_a_table_to_a_journal_figure(built):
    variables, text = built(1)
    assert variables["profile"].summary().loc["gender", "direction"] == "female > male"
    assert "\\toprule" in text and "on 441 test rows" in text


def test_for_dalex_users(built):
    variables, text = built(2)
    assert "atol=1e-9)\n```\n\n```text\nTrue\n```" in text
    assert "stump" not in variables["rset"].explainers and len(variables["rset"]) > 1


def test_training_or_test_rows(built):
    variables, text = built(3)
    increase, distances = variables["increase"], variables["distances"]
    assert increase.loc["x5", "train"] > 0.3 and abs(increase.loc["x5", "test"]) < 0.05
    assert (distances.loc[400] < distances.loc[25]).all()
    assert variables["floors"]["train"] == pytest.approx(0.2, abs=0.01)
    assert "'g' splits them best" in " ".join(text.split())


def test_reading_a_band(built):
    verdict = built(4)[0]["verdict"]
    assert verdict.loc["bootstrap", "holds"] < 0.7 < verdict.loc["total", "holds"]
    assert verdict.loc["bootstrap", "width"] < verdict.loc["total", "width"]


def test_from_your_own_tuning_run_with_no_h2o(built, monkeypatch):
    monkeypatch.setitem(sys.modules, "rashomon_dalex.backends.h2o.backend", None)  # unimportable
    variables, text = built(5)
    assert text.endswith("```text\nTrue\n```\n") and "conf_low" in variables["same"].to_frame()
    assert len(variables["rset"].leaderboard) == 3 and "search" not in repr(variables["rset"])


def test_a_rebuild_replaces_stale_output_and_keeps_the_text(tmp_path):
    source = tmp_path / "1-a.md"
    page = "Text.\n\n```python\nx = 6\nx * 7\n```\n{}\nMore.\n\n```python\ny = x\n```\n"
    source.write_text(page.format("\n```text\nstale\n```\n"))
    BUILDER["build"](source, tmp_path)
    assert source.read_text() == page.format("\n```text\n42\n```\n")
