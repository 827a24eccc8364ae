"""Every kind of answer, read as choices of one solution over some others."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bcemo_server.preferences.answers import Aspiration, Best, Feedback, Ranking

_RIVALS = 4  # In a ranking; beating those just below implies beating the rest.
_MOST_PAIRS = 1000  # Of one answer; from more, an even sample says as much.
_VAGUENESS = 0.01  # Of "about equal" and "about here", as a cost.
_CORRECTIONS = 10  # More volunteered choices than this are just another way of answering.


class Choice(NamedTuple):
    winner: int
    losers: Sequence[int]
    vagueness: float = 0.0  # Added to the person's blur.
    blur_share: float = 1.0
    lapse_share: float = 1.0


def teaches(feedback: Feedback) -> bool:
    return any(_choices(feedback))


def all_choices(history: Sequence[Feedback]) -> Iterator[tuple[int, Choice]]:
    """Each with the place of its answer."""
    volunteered_count, has_been_asked = 0, False
    for place, feedback in enumerate(history):
        made = list(_choices(feedback))
        volunteered_count += len(made) * feedback.volunteered
        has_been_asked |= bool(made) and not feedback.volunteered
        corrects = feedback.volunteered and has_been_asked and volunteered_count <= _CORRECTIONS
        for choice in made:
            yield place, _deliberate(choice) if corrects and not choice.vagueness else choice


def _deliberate(choice: Choice) -> Choice:
    """Someone who speaks up to correct a result means it, and must not be lightly outvoted."""
    return choice._replace(blur_share=0.1, lapse_share=1e-12)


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
            # If later answers show that the point was only roughly right, the second still holds.
            for losers in filter(None, (others, others[len(others) // 2 :])):
                yield Choice(nearest, losers, _VAGUENESS / 10, blur_share=0.1, lapse_share=0.01)
        case _:
            pairs = answer.pairs(count)
            for better, worse, tie in pairs[:: 1 + len(pairs) // (_MOST_PAIRS + 1)]:
                yield from _tie(better, worse) if tie else [Choice(better, [worse])]


def _ranked(tiers: Sequence[Sequence[int]]) -> Iterator[Choice]:
    below = list(itertools.chain(*tiers))
    for tier, next_tier in itertools.pairwise(tiers):
        below = below[len(tier) :]
        yield from (Choice(winner, below[: max(_RIVALS, len(next_tier))]) for winner in tier)
    for tier in tiers:
        for first, second in itertools.pairwise(tier):
            yield from _tie(first, second)


def _tie(first: int, second: int) -> list[Choice]:
    """Each beats the other, which is likeliest if their costs are equal."""
    orders = (first, second), (second, first)
    return [Choice(winner, [loser], _VAGUENESS, lapse_share=0.25) for winner, loser in orders]
