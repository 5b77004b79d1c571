"""statsmodels' fitted results."""

from rashomon_dalex.backends.estimators.adapter import EstimatorAdapter


class LibraryAdapter(EstimatorAdapter):
    @property
    def family(self) -> str:
        return super().family.removesuffix("Wrapper")
