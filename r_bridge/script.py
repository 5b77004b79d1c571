"""An R script run in the embedded session, as `Rscript` would run it."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from r_bridge import embedded, interrupts
from r_bridge.api import attach, to_r


def run_script(path: Path, arguments: list[str]) -> int:
    """Run the script with the R package attached, and return its exit status."""
    path = Path(path)
    if not path.is_file():
        raise FileNotFoundError(f"There is no R script {path}.")
    embedded.robjects()
    with _plain_console():
        attach()
        code = "function(package, ...) package$run_script(...)"
        inputs = embedded.namespace(), str(path), to_r(arguments)
        with interrupts.for_r():
            return int(embedded.call(code, *inputs)[0])


@contextlib.contextmanager
def _plain_console() -> Iterator[None]:
    """rpy2 would put R's messages in Python's log, each with a prefix."""
    from rpy2.rinterface_lib import callbacks

    def write(text: str) -> None:
        sys.stderr.write(text)

    with callbacks.replace_in_module(callbacks, "consolewrite_warnerror", write):
        yield
