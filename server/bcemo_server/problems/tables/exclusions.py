"""Says which rows of a table are left out for a missing value."""

from collections.abc import Iterator, Sequence

import numpy as np

from bcemo_formats.names import EXCLUDED_ROWS_LISTED, shortened
from bcemo_server.arrays import Indices, Mask
from bcemo_server.problems.captions import PackedCaptions, unpacked
from bcemo_server.problems.schema import Exclusion, Objective


def for_missing_values(
    objectives: Sequence[Objective], gaps: Mask, row_numbers: Indices, captions: PackedCaptions
) -> tuple[Exclusion, ...]:
    """`gaps` is (rows, objectives). Each row is counted under the first objective that it lacks."""

    def exclusions() -> Iterator[Exclusion]:
        skipped = np.flatnonzero(gaps.any(axis=1))
        first_gaps = gaps[skipped].argmax(axis=1)
        for column in np.unique(first_gaps).tolist():
            rows = skipped[first_gaps == column]
            listed = tuple(
                (int(row_numbers[row]), shortened(unpacked(captions[row]).label))
                for row in rows[:EXCLUDED_ROWS_LISTED].tolist()
            )
            reason = f'has no value for "{objectives[column].name}"'
            yield Exclusion("missing_value", reason, len(rows), listed)

    return tuple(exclusions())
