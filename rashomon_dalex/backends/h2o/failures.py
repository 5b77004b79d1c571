"""The note on models that H2O could not train."""

import re
from collections.abc import Mapping

from rashomon_dalex.errors import listing


def failure_note(reasons: Mapping[str, str]) -> str:
    """Which models failed and why most did, or nothing. `reasons` is by label."""
    if not reasons:
        return ""
    causes = [re.sub(r".*ERRR on field: \w+: ", "", reason) for reason in reasons.values()]
    return f"H2O failed to train {listing(reasons, 6)}: {max(causes, key=causes.count)}"
