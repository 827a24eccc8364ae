"""The answers on record."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, Self

from bcemo.v1 import run_pb2
from bcemo_client.models.objectives import grade_words
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution, read_solutions


@dataclass(frozen=True)
class Preference:
    """`kind` says which of the fields after `solutions` holds the answer; a skip has none."""

    id: str
    query_id: str | None  # None if it was volunteered, or copied from an earlier run.
    earlier_run_id: str | None  # The run in which it was given, if not this one.
    kind: Literal["best", "ranking", "comparisons", "aspiration", "observed", "skip"]
    retracted: bool
    create_time: datetime
    solutions: Sequence[Solution]  # As they were shown.
    best_id: str | None
    tiers: Sequence[Sequence[str]]
    pairs: Sequence[tuple[str, str]]  # (better id, worse id)
    ties: Sequence[tuple[str, str]]
    aspiration: Mapping[str, float]
    options: Sequence[Mapping[str, float]] = ()  # Of an observed choice, which has no `solutions`.
    chosen: int | None = None  # An index of `options`.
    aspired_grades: Mapping[str, str] = field(default_factory=dict)  # As words.
    changed_ids: Sequence[str] = ()  # Of the rows that have been corrected or removed since.

    @classmethod
    def from_message(cls, message: run_pb2.Preference, run: RunInfo) -> Self:
        answer, judged = message.answer, message.answer.comparisons.pairs
        kind = answer.WhichOneof("kind") or "skip"
        assert kind != "top_ranking"  # The server records that as one of the other kinds.
        names = [objective.name for objective in run.objectives]
        aspiration = dict(zip(names, answer.aspiration.objectives, strict=False))
        return cls(
            id=message.id,
            query_id=message.query_id or None,
            earlier_run_id=message.earlier_run_id or None,
            kind="best" if kind == "best_id" else kind,
            retracted=message.retracted,
            create_time=message.create_time.ToDatetime(UTC),
            solutions=read_solutions(message.solutions, run),
            best_id=answer.best_id or None,
            tiers=[tier.solution_ids[:] for tier in answer.ranking.tiers],
            pairs=[(pair.better_id, pair.worse_id) for pair in judged if not pair.tie],
            ties=[(pair.better_id, pair.worse_id) for pair in judged if pair.tie],
            aspiration=aspiration,
            changed_ids=tuple(message.changed_ids),
            aspired_grades=grade_words(aspiration, run.objectives) if aspiration else {},
            options=[dict(zip(names, o.objectives, strict=True)) for o in answer.observed.options],
            chosen=answer.observed.chosen if kind == "observed" else None,
        )

    def shown(self) -> Sequence[Solution]:
        """`solutions`, or the options of an observed choice in that form."""
        return self.solutions or [Solution.of_objectives(option) for option in self.options]

    def summary(self) -> str:
        """The answer in a line, with options numbered from 1 in the order of `shown()`."""
        number = {solution.id: str(i) for i, solution in enumerate(self.solutions, 1)}
        parts = [" > ".join(" = ".join(number[name] for name in tier) for tier in self.tiers)]
        parts += [f"{number[better]} > {number[worse]}" for better, worse in self.pairs]
        parts += [f"{number[first]} = {number[second]}" for first, second in self.ties]
        parts += [
            f"{name} {self.aspired_grades.get(name) or f'about {value:.12g}'}"
            for name, value in self.aspiration.items()
            if not math.isnan(value)
        ]
        parts += [] if self.chosen is None else [f"{self.chosen + 1} was chosen elsewhere"]
        parts += [f"{number[self.best_id]} is best"] if self.best_id else []
        return ", ".join(filter(None, parts)) or "skipped"
