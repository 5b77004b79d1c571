"""Experiments with a known truth, and benchmark suites.

Each study keeps every finished run in its folder and goes on from there when called again.
"""

from rashomon_dalex.studies.bands import band_study
from rashomon_dalex.studies.inference import inference_study
from rashomon_dalex.studies.real_data import real_data_study
from rashomon_dalex.studies.rows import rows_study
from rashomon_dalex.studies.simulations import simulation_study

__all__ = ["band_study", "inference_study", "real_data_study", "rows_study", "simulation_study"]
