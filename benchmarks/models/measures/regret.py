"""The regret of whole runs with default settings, beside a perfect choice from pymoo's result."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bcemo_client import Client, Settings
from benchmarks.common import print_table
from benchmarks.models.measures import peer
from benchmarks.models.measures.ours import Outcome, whole_run
from benchmarks.models.model import Model
from benchmarks.models.tastes import SHAPES, Floats, Taste

_HEADINGS = [
    *("Model", "Mean regret", "Worst", "Least", "Claimed loss", "Status", "Answers"),
    *("Evaluations", "To first query (s)", "In all (s)", "pymoo mean", "pymoo worst"),
]


class Trial(NamedTuple):
    taste: Taste
    outcome: Outcome
    # The objectives of each contender's choice, or None if it had nothing feasible.
    ours: Floats | None
    theirs: Floats | None

    def regret(self, objectives: Floats | None) -> float:
        """No design counts as 100%, and no feasible design counts as worse than none."""
        return 1.0 if objectives is None else min(self.taste.regret(objectives), 1.0)

    def excess(self, objectives: Floats | None) -> float:
        """For a linear taste: how far the weighted sum of raw costs is above its least."""
        if objectives is None:
            return np.inf
        taste = self.taste
        origin = taste.costs(np.zeros_like(objectives))
        return (taste.costs(objectives) - taste.least) / (taste.least - origin)


@dataclass(frozen=True)
class Study:
    client: Client
    settings: Settings
    seeds: int
    with_peer: bool

    def trials(self, model: Model) -> list[Trial]:
        return [trial for seed in range(self.seeds) for trial in self._trials(model, seed)]

    def _trials(self, model: Model, seed: int) -> list[Trial]:
        """One for each taste. pymoo knows of no taste, so one run of it serves them all."""
        trials = [self._trial(model, n, seed * len(SHAPES) + n + 1) for n in range(len(SHAPES))]
        if not self.with_peer:
            return trials
        counts = [trial.outcome.info.evaluation_count for trial in trials]
        found = peer.feasible_objectives(model, seed + 1, counts)
        return [
            trial._replace(theirs=min(found[count], key=trial.taste.costs, default=None))
            for trial, count in zip(trials, counts, strict=True)
        ]

    def _trial(self, model: Model, number: int, seed: int) -> Trial:
        taste, ours = model.taste(number), None
        outcome = whole_run(
            self.client, model.document, replace(self.settings, seed=seed), taste.costs
        )
        if outcome.design is not None and model.allows(outcome.design):
            ours = model.evaluate(outcome.design[None]).objectives[0]
        return Trial(taste, outcome, ours, None)

    def print_regrets(self, groups: dict[str, Iterable[Model]]) -> dict[str, list[Trial]]:
        """A row for each model and one for each group. Returns the trials by model."""
        done: dict[str, list[Trial]] = {}

        def rows() -> Iterator[list[str]]:
            for title, models in groups.items():
                together = []
                for model in models:
                    done[model.name] = self.trials(model)
                    together += done[model.name]
                    yield self._row(model.name, done[model.name])
                yield self._row(f"**{title}**", together)

        print_table(_HEADINGS[: None if self.with_peer else -2], rows())
        return done

    def print_excesses(self, done: dict[str, list[Trial]]) -> None:
        def row(name: str) -> list[str]:
            linear = [trial for trial in done[name] if trial.taste.power == 1]
            ours = _mean_and_worst([trial.excess(trial.ours) for trial in linear])
            theirs = _mean_and_worst([trial.excess(trial.theirs) for trial in linear])
            return [name, *ours, *(theirs if self.with_peer else ())]

        headings = ["Linear tastes", "Mean cost above the optimum", "Worst", *_HEADINGS[-2:]]
        print_table(headings[: None if self.with_peer else -2], map(row, done))

    def _row(self, name: str, trials: Sequence[Trial]) -> list[str]:
        ours, outcomes = [t.regret(t.ours) for t in trials], [t.outcome for t in trials]
        theirs = _mean_and_worst([trial.regret(trial.theirs) for trial in trials])
        claims = [o.expected_loss for o in outcomes if o.expected_loss is not None]
        statuses = Counter(o.info.search_status or "none" for o in outcomes)
        if failures := sum(trial.ours is None for trial in trials):
            statuses["infeasible or missing"] = failures
        return [
            name,
            *_mean_and_worst(ours),
            f"{min(ours):z.2%}",
            f"{np.mean(claims):.2%}" if claims else "",
            ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in statuses.items()),
            f"{np.mean([o.info.answer_count for o in outcomes]):.0f}",
            f"{np.mean([o.info.evaluation_count for o in outcomes]):,.0f}",
            f"{np.mean([o.first_query_seconds for o in outcomes]):.1f}",
            f"{np.mean([o.seconds for o in outcomes]):.1f}",
            *(theirs if self.with_peer else ()),
        ]


def _mean_and_worst(shares: Sequence[float]) -> list[str]:
    return [f"{np.mean(shares):z.2%}", f"{max(shares):z.2%}"]
