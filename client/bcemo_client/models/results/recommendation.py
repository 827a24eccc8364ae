"""The best solution so far, and what the answers say about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self, cast

from bcemo.v1 import recommendation_pb2 as pb
from bcemo.v1 import run_service_pb2
from bcemo_client.models.results.population import solutions_table
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution, read_solutions
from bcemo_client.models.wording import RecommendationWording
from bcemo_client.notebooks.tables import Table, Tabular, shares
from bcemo_formats.documents import short_name
from bcemo_formats.exports.columns import Cells

Basis = Literal["balanced", "best_fit", "safest", "preferred", "aspiration"]


@dataclass(frozen=True)
class OptionScore:
    value: float | None  # On the scale of `Solution.value`.
    chance: float | None  # That the person would pick it from the options, slips included.

    @classmethod
    def from_message(cls, message: run_service_pb2.OptionScore) -> Self:
        return cls(_optional(message, "value"), _optional(message, "chance"))


@dataclass(frozen=True)
class Shortlisted:
    solution: Solution
    chance: float | None  # That it is among the person's best `shortlist_size`.


@dataclass(frozen=True)
class RunnerUp:
    solution: Solution
    chance: float | None


@dataclass(frozen=True)
class ExchangeRate:
    """Improving `objective` by 1 is worth as much as improving `in_terms_of` by `amount`."""

    objective: str
    in_terms_of: str
    amount: float
    likely: tuple[float, float] | None  # The amount's 80% credible interval.
    step: float  # A round amount of `objective` in which to present the rate.
    informative: bool  # Whether it is certain enough to show to a person.
    better_grade: str = ""  # With grades, the rate is of the step to this from `worse_grade`.
    worse_grade: str = ""
    wording: str = ""  # The rate as a sentence.


@dataclass(frozen=True)
class Recommendation(Tabular):
    """The fields are those of the message. What a learner cannot say is None or empty."""

    solution: Solution
    chance: float | None  # That the person likes it better than all the runners-up.
    runners_up: Sequence[RunnerUp]
    expected_loss: float | None
    importances: Mapping[str, float]
    exchange_rates: Sequence[ExchangeRate]
    suspected_slips: Mapping[str, float | None]  # By preference id: the chance of a mistake.
    ranges: Mapping[str, tuple[float, float]]  # The best and the worst of the front.
    importance_order: Sequence[str]  # The objectives' names, the most important first.
    leading_objectives: Sequence[str]  # Those that clearly matter most, if any do.
    basis: Basis = "best_fit"  # Why `solution` comes first.
    shortlist: Sequence[Shortlisted] = ()  # With a `shortlist_size` above 1.
    wording: RecommendationWording = field(default_factory=RecommendationWording)
    _run: ClassVar[RunInfo]  # Set on each, but no field, so that `asdict` stays plain.

    @classmethod
    def from_message(cls, message: pb.Recommendation, run: RunInfo) -> Self:
        names = [objective.name for objective in run.objectives]
        others = read_solutions((other.solution for other in message.runners_up), run)
        listed = read_solutions((entry.solution for entry in message.shortlist), run)
        found = cls(
            read_solutions([message.solution], run)[0],
            _optional(message, "chance"),
            [
                RunnerUp(solution, _optional(other, "chance"))
                for solution, other in zip(others, message.runners_up, strict=True)
            ],
            _optional(message, "expected_loss"),
            dict(zip(names, message.importances, strict=False)),
            [
                ExchangeRate(
                    rate.objective,
                    rate.in_terms_of,
                    rate.amount,
                    (rate.lower, rate.upper) if rate.HasField("lower") else None,
                    rate.step,
                    rate.informative,
                    rate.better_grade,
                    rate.worse_grade,
                    "".join(rate.wording),
                )
                for rate in message.exchange_rates
            ],
            {slip.preference_id: _optional(slip, "chance") for slip in message.suspected_slips},
            {name: (r.best, r.worst) for name, r in zip(names, message.ranges, strict=True)},
            message.importance_order[:],
            message.leading_objectives[:],
            cast(Basis, short_name(pb.Basis, message.basis)),
            [
                Shortlisted(solution, _optional(entry, "chance"))
                for solution, entry in zip(listed, message.shortlist, strict=True)
            ],
            RecommendationWording.from_message(message.wording),
        )
        object.__setattr__(found, "_run", run)
        return found

    def _table(self, is_shown: bool) -> Table:
        """The solution, the rest of any shortlist, and the runners-up."""
        rows = {self.solution.id: (self.solution, "recommended")}
        for role, entries in (("shortlisted", self.shortlist), ("runner-up", self.runners_up)):
            for entry in entries:
                rows.setdefault(entry.solution.id, (entry.solution, role))
        chances = {self.solution.id: self.chance}
        chances |= {entry.solution.id: entry.chance for entry in self.runners_up}
        leading: Cells = {
            ("", "role"): [role for _, role in rows.values()],
            ("", "chance"): shares(map(chances.get, rows), is_shown),
        }
        if listed := {entry.solution.id: entry.chance for entry in self.shortlist}:
            leading["", "shortlist chance"] = shares(map(listed.get, rows), is_shown)
        solutions, words = [solution for solution, _ in rows.values()], self.wording
        notes = [words.source, words.reason, words.outlook, self._run.wording.search]
        notes += [words.priorities, *(r.wording for r in self.exchange_rates if r.informative)]
        return replace(solutions_table(solutions, self._run, leading, is_shown), notes=notes)


def _optional(message: Any, field: str) -> float | None:
    return getattr(message, field) if message.HasField(field) else None
