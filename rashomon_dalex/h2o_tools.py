"""The calls that are about H2O itself, for the command line and the studies."""

from rashomon_dalex.backends.h2o.cluster import connect, frame
from rashomon_dalex.backends.h2o.single_model import train_gbm

__all__ = ["connect", "frame", "train_gbm"]
