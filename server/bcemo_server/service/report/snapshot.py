"""What every section is written from: one revision of a run, as the caller may see it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bcemo.v1 import run_pb2
from bcemo.v1.group_service_pb2 import GetGroupOverviewResponse
from bcemo.v1.report_pb2 import ReportPicture
from bcemo_formats.numbers import points
from bcemo_server.arrays import farthest_first
from bcemo_server.engine.people.log import Preference
from bcemo_server.engine.population import archive
from bcemo_server.engine.results.recommendation import Advice, Insight, advice
from bcemo_server.problems.captions import captions
from bcemo_server.problems.criteria import Criteria
from bcemo_server.search.population import Solutions
from bcemo_server.service.context import Call
from bcemo_server.service.messages import replies
from bcemo_server.service.report import phrases
from bcemo_server.service.report.blocks import Block, Blocks, Cell
from bcemo_server.service.report.figures import Figures
from bcemo_server.service.simulators.pictures import pictured
from bcemo_server.store.records import Loaded

_NEXT_IN_RANK = 2  # Of a table. They are compared with the choice, even if nobody would pick them.
_SPREAD = 3  # Alternatives from over a search's front, where nothing has been learned.
_RANKS_KNOWN = 1000


@dataclass(frozen=True)
class Option:
    """A member of the population."""

    row: int
    message: run_pb2.Solution
    solution: Solutions  # Of length 1.

    @property
    def score(self) -> float | None:
        return self.message.score if self.message.HasField("score") else None

    @property
    def score_text(self) -> str:
        return "" if self.score is None else points(self.score)


@dataclass(frozen=True)
class People:
    """What only a group's owner may know. The mappings are by participant's id, and cover all."""

    overview: GetGroupOverviewResponse  # Of a large group, it lists only some.
    losses: Mapping[str, float]
    shares: Mapping[str, float]  # Of the group's average.
    missing: Sequence[str]  # The first few names.

    @property
    def is_complete(self) -> bool:
        return len(self.overview.participants) >= self.overview.run.group.participant_count


class Snapshot:
    def __init__(
        self,
        call: Call,
        loaded: Loaded,
        may_see: Callable[[Preference], bool],
        people: People | None = None,
    ) -> None:
        self.record, self.state, self.may_see = loaded.record, loaded.state, may_see
        self.schema, self.run = self.record.schema, replies.run_message(self.record)
        self.people, self.is_group = people, self.record.roster is not None
        # In a member's own run, whose it is.
        self.member_name = phrases.person(m.display_name) if (m := self.record.member) else ""
        self.decider = "the group" if self.is_group else "the decision maker"
        self.person, self.model = call.participant(self.state), self.state.value_model
        self.log = [row for row in loaded.log_rows if row.participant_id == self.person.id]
        self.problem = call.runs.problem(self.record)
        self.standings = call.runs.standings(self.record, loaded)
        self._runs = call.runs
        self.criteria = Criteria(self.schema)
        self.is_table = not self.schema.variables
        self.noun = "option" if self.is_table else "design"
        # A search holds poor designs too, whose figures would cost the good ones their digits.
        known = self.state.population.solutions if self.is_table else archive.choosable(self.state)
        self.figures = list(map(Figures, self.schema.objectives, known.raw_objectives.T))

    @cached_property
    def advice(self) -> Advice | None:
        """None while nothing is feasible."""
        is_feasible = self.state.population.feasible_count
        objectives = self.schema.objectives
        return advice(self.state, self.person, self.standings, objectives) if is_feasible else None

    @property
    def insight(self) -> Insight | None:
        return self.advice.insight if self.advice else None

    @cached_property
    def choice(self) -> Option | None:
        return self.options(self.standings.rows(0, 1).tolist())[0] if self.advice else None

    @cached_property
    def runners_up(self) -> list[Option]:
        """The recommendation's own, with any others that a reader would ask about. Best first."""
        if self.choice is None:
            return []
        rows = self.insight.rows.copy() if self.insight else []
        if self.is_table:
            rows += list(self.ranks)[: 1 + _NEXT_IN_RANK]
        elif not self.insight:
            rows += self._spread_rows(self.choice)
        others = {*rows, self.standings.learned_leader_row()} - {self.choice.row}
        options = self.options(sorted(others))
        return sorted(options, key=lambda o: (self.ranks.get(o.row, np.inf), -(o.score or 0)))

    @cached_property
    def ranks(self) -> dict[int, int]:
        """From 1, by row, for the first feasible solutions."""
        rows = self.standings.rows(0, min(_RANKS_KNOWN, self.state.population.feasible_count))
        return {row: rank for rank, row in enumerate(rows.tolist(), 1)}

    def options(self, rows: Sequence[int]) -> list[Option]:
        if not rows:
            return []
        page = self.standings.page(np.array(rows), self.problem)
        messages = pictured(self._runs, self.record, replies.ranked_solutions(page, self.schema))
        solutions = (page.solutions.take(np.array([place])) for place in range(len(rows)))
        return list(map(Option, rows, messages, solutions))

    def name(self, solution: run_pb2.Solution, otherwise: str = "") -> str:
        """The same in every section. A design that has no name of its own is called `otherwise`."""
        if solution.row_number:
            label = phrases.clipped(solution.label)
            if label in self._repeated_labels:
                return f"{label} (row {solution.row_number})"
            return label or f"Row {solution.row_number}"
        is_predicted = solution.estimated and not solution.measurement_count
        return self._design_names.get(solution.id, otherwise) + " (predicted)" * is_predicted

    def cells(self, solution: run_pb2.Solution) -> list[Cell]:
        """Its objectives, with each estimate marked."""
        marks = [solution.estimated] * len(self.figures)
        if solution.ranges and solution.measurement_count:  # Not every objective need be noisy.
            marks = [likely.low != likely.high for likely in solution.ranges]
        return list(map(Figures.cell, self.figures, solution.objectives, marks))

    def headings(self) -> list[str]:
        return [figures.heading for figures in self.figures]

    def picture(self, option: Option) -> Blocks:
        if picture_id := option.message.picture_id:
            yield Block(
                picture=ReportPicture(picture_id=picture_id, caption=self.name(option.message))
            )

    @cached_property
    def _design_names(self) -> dict[str, str]:
        names = {o.message.id: f"Design {chr(66 + i)}" for i, o in enumerate(self.runners_up)}
        return names | ({self.choice.message.id: "Design A"} if self.choice else {})

    @cached_property
    def _repeated_labels(self) -> set[str]:
        """Among the rows that a reader is likeliest to look for."""
        rows = self.standings.rows(0, _RANKS_KNOWN)
        designs = self.state.population.solutions.variables[rows]
        uses = Counter(c.label for c in captions(designs, self.problem.packed_captions(designs)))
        return {phrases.clipped(label) for label, count in uses.items() if label and count > 1}

    def _spread_rows(self, choice: Option) -> list[int]:
        costs = self.state.population.best_front().objectives  # These are the first rows.
        rows = farthest_first(costs, _SPREAD).tolist()
        return [row for row in rows if (costs[row] != choice.solution.objectives).any()]
