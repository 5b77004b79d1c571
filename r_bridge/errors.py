"""The bridge's error."""


class RUnavailableError(ImportError):
    """R, rpy2 or an R package is missing. The message says what to install."""
