"""One case from start to finish, as a job for a process pool."""

import itertools
from collections.abc import Mapping
from pathlib import Path

from bcemo_server.engine.state import FinishReason
from benchmarks.learning import ours
from benchmarks.learning.cases import ANSWER_COUNTS, Case


def regrets(contender: str, data: Path, case: Case) -> list[float]:
    if contender != "botorch":
        return list(ours.regrets(contender, case, data))
    from benchmarks.learning.botorch_peer import conversation

    turns = enumerate(itertools.islice(conversation(case, data), case.answer_count()), 1)
    return [regret for count, (regret, _) in turns if count in ANSWER_COUNTS]


def ending(changes: Mapping[str, object], data: Path, case: Case) -> tuple[int, bool, float]:
    """The number of answers, whether the learner ended the queries, and the regret."""
    state, regret = ours.whole_run(case, data, **changes)
    summary = state.summary()
    return (
        summary.answer_count,
        summary.finish_reason is FinishReason.LEARNER_SETTLED,
        max(regret, 0),
    )
