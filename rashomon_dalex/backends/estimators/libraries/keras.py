"""Keras' networks."""

from typing import Any

import numpy as np

from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter


class LibraryAdapter(EstimatorAdapter):
    def predict(self, frame: Any) -> Any:
        if not hasattr(self.original, "layers"):  # one of its scikit-learn wrappers
            return super().predict(frame)
        return self.original.predict(frame.to_numpy(np.float64, na_value=np.nan), verbose=0)
