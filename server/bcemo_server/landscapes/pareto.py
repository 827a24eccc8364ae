"""The non-dominated solutions among millions."""

from collections.abc import Sequence

import moocore
import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.errors import over_limit

_SAMPLE_SIZE = 4096
_CANDIDATES = 64
# Sieving goes on while a pass removes at least this share of the sample.
_WORTHWHILE_SHARE = 0.01
# Up to three objectives the final sort is n log n. Beyond, it grows much faster.
_MOST_CONTENDERS = {4: 8_000_000, **dict.fromkeys(range(5, 9), 1_500_000)}
_MOST_CONTENDERS_BEYOND = 300_000


def pareto_set(objectives: Sequence[Floats]) -> Indices:
    """The ascending indices of the solutions that no other dominates, all being maximised."""
    contenders, columns = _sieved(objectives)
    most = _MOST_CONTENDERS.get(len(columns), _MOST_CONTENDERS_BEYOND)
    if len(columns) > 3 and len(contenders) > most:
        what = f"solutions contend for a Pareto set of {len(columns)} objectives"
        raise over_limit("", what, len(contenders), most)
    points = np.column_stack(columns)
    found: Indices = contenders[moocore.is_nondominated(points, maximise=True, keep_weakly=True)]
    return found


def _sieved(columns: Sequence[Floats]) -> tuple[Indices, Sequence[Floats]]:
    """What is left after removing all that a few strong solutions dominate, which is most."""
    rng = np.random.default_rng(0)  # It affects only the speed.
    contenders = None
    while (count := len(columns[0])) > _SAMPLE_SIZE:
        drawn = rng.integers(count, size=_SAMPLE_SIZE)
        sample = np.column_stack([column[drawn] for column in columns])
        # The solutions whose ranks have the highest products tend to dominate the most.
        promise = (sample.argsort(axis=0).argsort(axis=0) + 1.0).prod(axis=1)
        strong = sample[promise.argsort()[-_CANDIDATES:]]
        spared = _undominated(sample.T[:, None, :], strong.T[:, :, None]).mean(axis=1)
        if 1 - spared.min() < _WORTHWHILE_SHARE:
            break
        kept = np.flatnonzero(_undominated(columns, strong[spared.argmin()]))
        contenders = kept if contenders is None else contenders[kept]
        columns = [column[kept] for column in columns]
    return np.arange(count) if contenders is None else contenders, columns


def _undominated(columns: Sequence[Floats] | Floats, strong: Floats) -> Mask:
    better, equal = columns[0] > strong[0], columns[0] == strong[0]
    for column, value in zip(columns[1:], strong[1:], strict=True):
        better |= column > value
        equal &= column == value
    undominated: Mask = better | equal
    return undominated
