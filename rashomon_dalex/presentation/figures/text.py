"""Text widths and line breaks, in points."""

import re
from functools import lru_cache
from itertools import pairwise

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from rashomon_dalex.presentation.figures.themes import fonts

LINE = 1.2
"""The height of a line, in font sizes."""


def width(text: str, size: float) -> float:
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    """A character's width in font sizes, with a little to spare for hinting on screens."""
    font = FontProperties(family=fonts(), size=100)
    within, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return 1.03 * (within - without) / 100


def wrap(text: str, room: float, size: float, *, split_words: bool = True) -> str:
    """Lines no wider than `room`. Nothing is left out, as two cut names could look the same."""
    lines = []
    for paragraph in text.replace("\t", " ").splitlines() or [""]:
        line = ""
        for word in re.split(
            r"(?<=[ _])(?! )|(?<=\w{4}/)(?=\w{4})|(?<=[^\W\d][-.])(?=[^\W\d])", paragraph
        ):
            is_long = split_words and width(word.rstrip(), size) > room
            for piece in word if is_long else [word]:
                if line and width((line + piece).rstrip(), size) > room:
                    lines.append(line.rstrip())
                    line = ""
                line += piece
        lines.append(line.rstrip())
    return "\n".join(lines)


def count_lines(texts: list[str]) -> int:
    return 1 + max(text.count("\n") for text in texts)


def lines_between(texts: list[str]) -> float:
    """How many lines apart the texts must be centred, one under another, to clear each other."""
    counts = [1, *(1 + text.count("\n") for text in texts), 1]
    return max(map(sum, pairwise(counts))) / 2
