"""Ctrl-C goes to whichever language is running under rpy2.

While R computes, Python's handler runs inside one of rpy2's callbacks, which drops the
KeyboardInterrupt. R would carry on as if nothing had happened.
"""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def for_r() -> Iterator[None]:
    """The R code in the block must catch its `interrupt` condition."""
    from rpy2.rinterface_lib.openrlib import rlib

    flag = "R_interrupts_pending" if hasattr(rlib, "R_interrupts_pending") else "UserBreak"
    with _handled_by(lambda *_: setattr(rlib, flag, 1)):
        yield
    if getattr(rlib, flag):  # R ended before it looked
        setattr(rlib, flag, 0)
        raise KeyboardInterrupt


def for_python() -> contextlib.AbstractContextManager[None]:
    return _handled_by(signal.default_int_handler)


@contextlib.contextmanager
def _handled_by(handler: Any) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
