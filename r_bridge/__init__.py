"""Rashomon sets and their results in R, with Python as the host. R starts on first use."""

from r_bridge import cxx_runtime  # noqa: F401
from r_bridge.api import attach, from_r, ggplot, save_rds, to_r
from r_bridge.errors import RUnavailableError
from r_bridge.script import run_script

__all__ = ["RUnavailableError", "attach", "from_r", "ggplot", "run_script", "save_rds", "to_r"]
