"""Tells a group's member who answers at random from one who merely disagrees.

Ordinary queries are toss-ups, which a guesser answers as plausibly as anyone. So a member also gets
a few easy ones, as checks, until the answers are much likelier under some taste than as guesses.
"""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Indices
from bcemo_server.preferences.bayesian.posterior import Posterior
from bcemo_server.preferences.bayesian.regrets import RegretTable

# These are log Bayes factors of a taste against guesses, chosen with benchmarks/groups.
_CONVINCING = 3.0  # By Ville's inequality, about one guesser in twenty ever reaches it.
_DOUBTFUL = 1.0
# At two numbers of answers, the factor that earns a full say. Honest answers prove more over time.
_FULL_SAY = (8, 20), (-0.75, 0.5)
_FADE = 1.25  # Over this much less, the say falls in a straight line to the least.
_LEAST_RELIABILITY = 0.01  # Not 0, so that a group in which everyone guesses still has a result.
_FEWEST_JUDGED = 6  # Fewer answers may look like guesses only because the taste is a rare one.
_FIRST_CHECK = 8  # From this many answers, every other query is a check while that is doubtful.
_FEWEST_ROWS = 8  # A smaller front has too few easy queries.
_POOR_SHARE = 0.25  # Of the front: the worst rows, against which a check sets the favourite.


def reliability(posterior: Posterior) -> float:
    """Exactly 1 without evidence of guessing, so that honest members count equally."""
    if posterior.answer_count < _FEWEST_JUDGED:
        return 1.0
    shortfall = np.interp(posterior.answer_count, *_FULL_SAY) - posterior.log_bayes_factor
    return float(np.clip(1 - shortfall / _FADE, _LEAST_RELIABILITY, 1))


def is_unproven(posterior: Posterior, row_count: int) -> bool:
    return posterior.log_bayes_factor < _CONVINCING and row_count >= _FEWEST_ROWS


def is_suspected(posterior: Posterior) -> bool:
    """Whether a check is due although the favourite is still in doubt."""
    count = posterior.answer_count
    return count >= _FIRST_CHECK and count % 2 == 0 and posterior.log_bayes_factor < _DOUBTFUL


def check(table: RegretTable, size: int, rng: Generator) -> Indices:
    """Rows of the front: the favourite so far, and some that nearly every particle likes less."""
    favourite = table.expected_regrets.argmin()
    losing = (table.regrets > table.regrets[favourite]).mean(axis=1)
    order = np.lexsort((-table.expected_regrets, -losing))
    order = order[order != favourite]
    poor = order[: max(int(_POOR_SHARE * len(order)), size - 1)]
    return table.rows.take(np.append(favourite, rng.permutation(poor)[: size - 1]))
