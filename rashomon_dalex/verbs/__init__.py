"""dalex's verbs over a set. Arguments are checked here; the work is in `explanations`."""

from collections.abc import Callable
from typing import Any

from rashomon_dalex.data.dataset import Dataset
from rashomon_dalex.errors import check_choice
from rashomon_dalex.explanations.contrast_options import ContrastOptions
from rashomon_dalex.explanations.diagnostics import DiagnosticsOptions
from rashomon_dalex.explanations.interactions import InteractionOptions
from rashomon_dalex.explanations.parts_options import PartsOptions
from rashomon_dalex.explanations.profile_options import ProfileOptions
from rashomon_dalex.explanations.reference_check import check_reference
from rashomon_dalex.verbs.arguments import with_defaults
from rashomon_dalex.verbs.effects import EffectVerbs
from rashomon_dalex.verbs.fit import FitVerbs
from rashomon_dalex.verbs.single_rows import SingleRowVerbs
from rashomon_dalex.verbs.variables import VariableVerbs

CHECKS: dict[str, Callable[..., Any]] = {
    "model_profile": ProfileOptions.checked,
    "model_contrast": ContrastOptions.checked,
    "model_parts": PartsOptions.checked,
    "model_interactions": InteractionOptions.checked,
    "model_diagnostics": DiagnosticsOptions.checked,
}


class Verbs(EffectVerbs, VariableVerbs, FitVerbs, SingleRowVerbs):
    """The explanations that a `RashomonSet` gives."""


class Checks:
    """What a set and a training plan can both tell from their data alone."""

    @property
    def _dataset(self) -> Dataset:
        raise NotImplementedError

    def check(self, verb: str, /, **options: Any) -> None:
        """Raise what a verb would raise for these options, without touching a model.

        Args:
            verb: "model_profile", "model_contrast", "model_parts", "model_interactions" or
                "model_diagnostics".
            options: The verb's. With "model_profile", also the `reference` and `scale` of a later
                `relative_to`.
        """
        check_choice("verb", verb, list(CHECKS))
        reference, scale = None, "difference"
        if verb == "model_profile":
            reference, scale = options.pop("reference", None), options.pop("scale", scale)
        checked = CHECKS[verb](
            self._dataset, **with_defaults(getattr(Verbs, verb), None, **options)
        )
        if reference is not None:
            check_reference(self._dataset, checked, reference, scale)

    def check_profile(self, **options: Any) -> None:
        """The same as `check("model_profile", **options)`."""
        self.check("model_profile", **options)

    def check_contrast(self, **options: Any) -> None:
        """The same as `check("model_contrast", **options)`."""
        self.check("model_contrast", **options)
