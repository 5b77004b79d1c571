"""Results: plain tables that print, plot and save, and need no H2O."""

from rashomon_dalex.results.base import Result
from rashomon_dalex.results.contributions import RashomonContributions
from rashomon_dalex.results.disagreement import RashomonDisagreement
from rashomon_dalex.results.ice import RashomonIce
from rashomon_dalex.results.importance import RashomonImportance
from rashomon_dalex.results.performance import RashomonPerformance
from rashomon_dalex.results.prediction import RashomonPrediction
from rashomon_dalex.results.profile import RashomonProfile
from rashomon_dalex.results.surface import RashomonSurface

__all__ = [
    "RashomonContributions",
    "RashomonDisagreement",
    "RashomonIce",
    "RashomonImportance",
    "RashomonPerformance",
    "RashomonPrediction",
    "RashomonProfile",
    "RashomonSurface",
    "Result",
]
