"""One case from start to finish, as a job for a process pool."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bcemo_server.engine.results.recommendation import advice
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.state import FinishReason
from benchmarks.learning import ours
from benchmarks.learning.cases import ANSWER_COUNTS, Case


def regrets(contender: str, data: Path, case: Case) -> list[float]:
    if not contender.startswith("botorch"):
        return list(ours.regrets(contender, case, data))
    from benchmarks.learning.botorch_peer import conversation

    turns = conversation(case, data, directed=contender == "botorch_directed")
    turns = enumerate(itertools.islice(turns, ANSWER_COUNTS[-1]), 1)
    return [regret for count, (regret, _) in turns if count in ANSWER_COUNTS]


class Ending(NamedTuple):
    answer_count: int
    is_settled: bool  # Whether the learner ended the queries.
    regret: float
    claimed_loss: float


def ending(changes: Mapping[str, object], data: Path, case: Case) -> Ending:
    state, regret = ours.whole_run(case, data, **changes)
    insight = advice(state, state.sole_participant, Standings.of(state)).insight
    return Ending(
        len(state.sole_participant.history()),
        state.progress.why_asking_ended is FinishReason.LEARNER_SETTLED,
        max(regret, 0),
        insight.expected_loss if insight else 0,
    )
