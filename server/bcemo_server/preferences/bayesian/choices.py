"""Every kind of answer, read as discrete choices of one solution over some others."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bcemo_server.preferences.answers import Aspiration, Best, Feedback, Ranking

# A ranked solution is chosen over at least this many just below it, and over a sample of the rest.
_RANKING_LOSERS = 4
_MOST_PAIRS = 1000  # Of one answer's comparisons. Beyond it, an evenly spaced sample is used.
_MOST_CORRECTIONS = 10  # Of the latest firm choices. Earlier ones count as ordinary answers.


class Reliability(NamedTuple):
    """How a kind of choice adjusts the person's own noise scale and lapse rate."""

    noise_factor: float = 1.0
    extra_noise: float = 0.0  # A cost, added after the factor, for what is only meant roughly.
    lapse_factor: float = 1.0


_ORDINARY = Reliability()
_TIE = Reliability(extra_noise=0.01, lapse_factor=0.25)
_ASPIRATION = Reliability(noise_factor=0.1, extra_noise=0.001, lapse_factor=0.01)
# Someone who speaks up to correct a result means it, so earlier answers must not outvote them.
_CORRECTION = Reliability(noise_factor=0.1, lapse_factor=1e-12)


class Choice(NamedTuple):
    """Solutions are named by their place in the answer's `Feedback.objectives`."""

    winner: int
    losers: Sequence[int]
    reliability: Reliability = _ORDINARY
    multiplicities: Sequence[int] = ()  # How many solutions each loser stands for, if not just one.


def is_informative(feedback: Feedback) -> bool:
    """Whether the answer holds any choice, which a skip does not."""
    return any(_choices(feedback))


def is_sharp(feedback: Feedback) -> bool:
    """Whether its last choice is nearly free of noise, as corrections and aspirations are."""
    *_, (_, last) = all_choices([feedback])
    return last.reliability.noise_factor < 1


def all_choices(history: Sequence[Feedback]) -> Iterator[tuple[int, Choice]]:
    """Each choice, after the place of its answer in `history`."""
    by_answer = [list(_choices(feedback)) for feedback in history]
    firm_counts = [len(c) * f.firm for c, f in zip(by_answer, history, strict=True)]
    firm_left = sum(firm_counts)
    for place, choices in enumerate(by_answer):
        is_correction = history[place].firm and firm_left <= _MOST_CORRECTIONS
        firm_left -= firm_counts[place]
        for choice in choices:
            if is_correction and choice.reliability is _ORDINARY:
                yield place, choice._replace(reliability=_CORRECTION)
            else:
                yield place, choice


def _choices(feedback: Feedback) -> Iterator[Choice]:
    answer, count = feedback.answer, len(feedback.objectives)
    match answer:
        case Best():
            yield Choice(answer.place, [pair.worse for pair in answer.pairs(count)])
        case Ranking():
            yield from _ranked(answer.tiers)
        case Aspiration():
            shortfalls = answer.shortfalls(feedback.objectives, feedback.front_bounds)
            nearest, *others = shortfalls.argsort(kind="stable").tolist()
            # The nearest solution beats all others and, as a second choice, the farther half.
            # That one still holds if later answers show that the aspiration was only rough.
            for losers in filter(None, (others, others[len(others) // 2 :])):
                yield Choice(nearest, losers, _ASPIRATION)
        case _:
            pairs = answer.pairs(count)
            for better, worse, tie in pairs[:: 1 + len(pairs) // (_MOST_PAIRS + 1)]:
                yield from _tie(better, worse) if tie else [Choice(better, [worse])]


def _ranked(tiers: Sequence[Sequence[int]]) -> Iterator[Choice]:
    """Successive choices as in the Plackett-Luce model."""
    below = list(itertools.chain(*tiers))
    for tier, next_tier in itertools.pairwise(tiers):
        below = below[len(tier) :]
        losers, counts = zip(*_thinned(below, max(_RANKING_LOSERS, len(next_tier))), strict=True)
        yield from (Choice(winner, losers, multiplicities=counts) for winner in tier)
    for tier in tiers:
        for first, second in itertools.pairwise(tier):
            yield from _tie(first, second)


def _thinned(below: Sequence[int], kept: int) -> Iterator[tuple[int, int]]:
    """The first `kept`, then the middle of each block of doubling size, each with its block's size.

    Without the far ones, calling a long ranking noise would explain it nearly as well as a taste.
    """
    yield from ((loser, 1) for loser in below[:kept])
    while block := below[kept : 2 * kept]:
        yield block[len(block) // 2], len(block)
        kept *= 2


def _tie(first: int, second: int) -> list[Choice]:
    """Each beats the other, which is likeliest if their costs are equal."""
    return [Choice(first, [second], _TIE), Choice(second, [first], _TIE)]
