"""What GetRun reports, with the parts that take a look at all the solutions."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.engine.population import archive
from bcemo_server.engine.results.learning import assess
from bcemo_server.engine.state import FinishReason, LearningStatus, RunState, Summary

_NEEDING_NO_MORE = LearningStatus.SETTLED, LearningStatus.NO_CHOICE


def summarise(state: RunState) -> Summary:
    summary, learning = state.summary(), assess(state)
    is_settled = learning is not None and learning.status in _NEEDING_NO_MORE
    if summary.finish_reason is FinishReason.LEARNER_SETTLED and not is_settled:
        summary = replace(summary, finish_reason=FinishReason.NO_LONGER_SETTLED)
    if summary.unmet_limits:
        at_fault = sorted({*summary.unmet_limits, *_clashing_limits(state)})
        summary = replace(summary, unmet_limits=tuple(at_fault))
    return replace(summary, learning=learning)


def _clashing_limits(state: RunState) -> list[int]:
    """Those that no solution meets or, failing that, a smallest set that none meets together."""
    of_constraints, of_limits = state.feasibility.violations(archive.pool(state))
    broken = of_limits[~of_constraints.any(axis=1)] > 0  # (solutions, objectives)
    if not len(broken) or not broken.any(axis=1).all():
        return []
    if (is_impossible := broken.all(axis=0)).any():
        return list(np.flatnonzero(is_impossible).tolist())
    # A deletion filter: each limit is left out if the others still clash.
    clashing: list[int] = np.flatnonzero(broken.any(axis=0)).tolist()
    for limit in clashing.copy():
        others = [other for other in clashing if other != limit]
        if broken[:, others].any(axis=1).all():
            clashing = others
    return clashing
