"""What a result knows besides its tables. `result.info` is the same as a dict.

A fact that a stored result lacks takes its default here.
"""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from rashomon_dalex.inference.bands import Band
from rashomon_dalex.selection.set_facts import SetFacts


@dataclass(frozen=True)
class RowFacts:
    source: str
    """One of "all", "train", "test", "held_out" (out-of-fold and test rows) and "given"."""
    used: int
    available: int
    weighted: bool


@dataclass(frozen=True)
class VariableFacts:
    name: str | int
    kind: str
    """One of "numeric", "categorical" and "date"."""
    ordered: bool = False
    time_zone: str | None = None
    codes: list[float] = field(default_factory=list)
    """Grid values such as −999, which stand apart from the curve."""
    two_valued: bool = False
    label: str | None = None
    """What the data calls it in words, which is the default title of its axis."""


@dataclass(frozen=True)
class BandFacts:
    """A `Band`'s settings, and its name. Where there is nothing to draw, the name is None."""

    type: str | None = None
    level: float = Band.level
    B: int = Band.B
    random_state: int = Band.random_state
    simultaneous: bool = False
    shows_members: bool = False
    name: str | None = None

    @property
    def rule(self) -> Band:
        return Band.of_record(asdict(self))


@dataclass(frozen=True)
class PresentCounts:
    """In how many `of` the rows each variable that lacks some values has one."""

    of: int = 0
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Facts:
    set: SetFacts | None = None
    """None for profiles that were combined without a set."""
    best: str | None = None
    """The set's best model, which `labels` may lack."""
    labels: list[str]
    """The members that the result covers, best first."""
    families: dict[str, str]
    """By label."""
    response: str
    """What the models predict, such as "P(survived = 1)"."""
    rows: list[RowFacts] = field(default_factory=list)
    variables: dict[str, VariableFacts]
    """By the text that names them in the tables."""
    groups: list[str] | None = None
    """The variables that split the rows into groups."""
    groups_are_cut: bool = False
    """Whether a number was cut. The groups' names then name their variables: "age < 50"."""
    present: PresentCounts = PresentCounts()
    band: BandFacts = BandFacts()
    """The outer band: the confidence band if there is one, or else the members'."""
    members_band: BandFacts = BandFacts()
    why_no_confidence: str | None = None
    band_has_test_rows_only: bool = False
    notes: list[str] = field(default_factory=list)
    random_state: int | None = None
    is_labelled: bool = False
    """After `with_labels`. Summaries then show the variables' labels, as figures always do."""

    def label(self, name: str) -> str:
        """What readers see for a variable, or for a group of them."""
        variable = self.variables.get(name)
        return (variable and variable.label) or name

    @classmethod
    def from_info(cls, info: dict[str, Any]) -> Self:
        nested = {name: _read(kind, info[name]) for name, kind in _NESTED.items() if info.get(name)}
        nested["rows"] = [_read(RowFacts, rows) for rows in info["rows"]]
        nested["variables"] = {
            name: _read(VariableFacts, variable) for name, variable in info["variables"].items()
        }
        return _read(cls, info | nested)


@dataclass(frozen=True, kw_only=True)
class ProfileFacts(Facts):
    """Of surfaces too."""

    type: str | None
    """None for dalex's bare tables, which do not say what they hold."""
    span: float | None = None
    estimator: str = "rashomon"
    center: bool = False
    reference: dict[str, str] | None = None
    """After `relative_to`, each variable's reference value, as text."""
    scale: str = "difference"
    """How a curve is compared with its reference: "difference", "ratio" or "odds_ratio"."""
    is_interaction_only: bool = False
    """Of a surface: the effect of each variable alone is taken out."""


@dataclass(frozen=True, kw_only=True)
class DisagreementFacts(ProfileFacts):
    most_different: list[str]


@dataclass(frozen=True, kw_only=True)
class ContrastFacts(Facts):
    set: SetFacts = field()
    scale: str
    """One of "difference", "ratio" and "odds_ratio"."""
    estimator: str = "rashomon"
    """With held-out rows, "corrected"."""


@dataclass(frozen=True, kw_only=True)
class IceFacts(Facts):
    center: bool
    grid_rows: RowFacts | None = None


@dataclass(frozen=True, kw_only=True)
class ShapFacts(Facts):
    """These are None where a result holds no SHAP values."""

    algorithm: str | None = None
    background: RowFacts | None = None
    sampling_error: float | None = None


@dataclass(frozen=True, kw_only=True)
class ImportanceFacts(ShapFacts):
    type: str
    measure: str
    """What the values are, as an axis names them."""
    loss: str | None = None
    B: int | None = None
    """The number of shuffles. This and `loss` are None where nothing is shuffled."""


@dataclass(frozen=True, kw_only=True)
class InteractionFacts(Facts):
    set: SetFacts = field()
    on_log_odds: bool
    tested_rows: RowFacts | None
    why_no_test: str | None


@dataclass(frozen=True, kw_only=True)
class DiagnosticsFacts(Facts):
    set: SetFacts = field()


@dataclass(frozen=True, kw_only=True)
class PerformanceFacts(Facts):
    set: SetFacts = field()
    metrics: dict[str, str]
    """Each metric's title."""


@dataclass(frozen=True, kw_only=True)
class PredictionFacts(Facts):
    ambiguity: float | None


_NESTED: dict[str, type] = {
    "set": SetFacts,
    "present": PresentCounts,
    "band": BandFacts,
    "members_band": BandFacts,
    "grid_rows": RowFacts,
    "background": RowFacts,
    "tested_rows": RowFacts,
}


def band_facts(band: Band, n_members: int) -> dict[str, Any]:
    """The facts `band` and `members_band`."""
    return {name: BandFacts(**record) for name, record in band.records(n_members).items()}


def _read(kind: Any, record: dict[str, Any]) -> Any:
    """Keys that only a later version knows are left out."""
    return kind(**{f.name: record[f.name] for f in fields(kind) if f.name in record})
