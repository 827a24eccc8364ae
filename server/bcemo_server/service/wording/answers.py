"""A recorded answer in words. A solution is named only as the person saw it named."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from bcemo.v1 import run_pb2 as pb
from bcemo_server.service.wording.english import counted, listed

# These two keep the words far smaller than the room that a reply leaves for them.
_MOST_PAIRS_LISTED = 200
_LONGEST_NAME = 80

Tiers = list[list[int]]  # Places among the answer's solutions, best first.
Pair = tuple[int, int, bool]  # The better, the worse, and whether they tie instead.


def preference_wording(preference: pb.Preference) -> pb.PreferenceWording:
    answer = preference.answer
    if answer.HasField("aspiration"):
        return pb.PreferenceWording(summary="Described what would be good")
    if answer.HasField("observed"):
        count = len(answer.observed.options)
        return _choice(f"Chose one of {count} options elsewhere", count, answer.observed.chosen)
    names, pairs = _names(preference), _pairs(preference)
    if answer.HasField("skip"):
        return pb.PreferenceWording(summary="Could not say", option_names=names)
    tiers = _top_tiers(pairs, len(names)) if pairs else _tiers(preference)
    winner = tiers[0][0] if tiers and len(tiers[0]) == 1 else None
    is_named = preference.query_id or preference.solutions[0].row_number
    if not is_named and winner is not None and (len(names) == 2 or answer.best_id):
        return _choice(f"Preferred one solution to {_others(len(names) - 1)}", len(names), winner)
    summary = _order_text(tiers, names) if tiers else _pairs_text(pairs, names)
    if answer.best_id:
        # The others are named only if they have names of their own.
        summary = f"Chose {summary if preference.solutions[0].row_number else names[tiers[0][0]]}"
    return pb.PreferenceWording(summary=summary, option_names=names, winner=winner)


def _choice(summary: str, count: int, winner: int) -> pb.PreferenceWording:
    names = ["Chosen" if place == winner else "Not chosen" for place in range(count)]
    return pb.PreferenceWording(summary=summary, option_names=names, winner=winner)


def _others(count: int) -> str:
    return "another" if count == 1 else f"{count} others"


def _names(preference: pb.Preference) -> list[str]:
    """Only a query numbers its options, so the solutions of other answers get letters."""
    labels = [solution.label[:_LONGEST_NAME] for solution in preference.solutions]
    uses, names = Counter(labels), []
    for place, (label, solution) in enumerate(zip(labels, preference.solutions, strict=True)):
        if label:
            names.append(f"{label} (row {solution.row_number})" if uses[label] > 1 else label)
        elif solution.row_number:
            names.append(f"Row {solution.row_number}")
        elif preference.query_id:
            names.append(f"Option {place + 1}")
        else:
            names.append(f"Solution {chr(ord('A') + place % 26) * (place // 26 + 1)}")
    return names


def _places(preference: pb.Preference) -> dict[str, int]:
    return {solution.id: place for place, solution in enumerate(preference.solutions)}


def _pairs(preference: pb.Preference) -> list[Pair]:
    places = _places(preference)
    judged = preference.answer.comparisons.pairs
    return [(places[pair.better_id], places[pair.worse_id], pair.tie) for pair in judged]


def _tiers(preference: pb.Preference) -> Tiers:
    places, answer = _places(preference), preference.answer
    if answer.best_id:
        return [[places[answer.best_id]]]
    return [[places[name] for name in tier.solution_ids] for tier in answer.ranking.tiers]


def _top_tiers(pairs: Sequence[Pair], count: int) -> Tiers:
    """The order of the best few, if that is what the pairs record, and otherwise nothing."""
    wins = Counter(better for better, _, tie in pairs if not tie)
    tied = {place for *both, tie in pairs if tie for place in both}
    ranked = sorted(wins.keys() | tied)
    meant = [
        (first, second, wins[first] == wins[second])
        for first in ranked
        for second in range(count)
        if wins[first] > wins[second] or (wins[first] == wins[second] and first < second)
    ]
    if sorted(pairs) != meant:
        return []
    levels = sorted({wins[place] for place in ranked}, reverse=True)
    return [[place for place in ranked if wins[place] == level] for level in levels]


def _order_text(tiers: Tiers, names: Sequence[str]) -> str:
    phrases = [listed([names[place] for place in tier]) for tier in tiers]
    rest = [name for place, name in enumerate(names) if not any(place in tier for tier in tiers)]
    if len(tiers) == 1 and not rest:
        return f"{phrases[0]} are about equal"
    marked = (p + " equally" * (len(tier) > 1) for p, tier in zip(phrases, tiers, strict=True))
    order = ", then ".join(marked)
    return f"{order}{',' * (len(tiers) > 1)} over {listed(rest)}" if rest else order


def _pairs_text(pairs: Sequence[Pair], names: Sequence[str]) -> str:
    groups = defaultdict[str, list[str]](list)
    for better, worse, tie in pairs[:_MOST_PAIRS_LISTED]:
        groups[f"{names[better]} {'equals' if tie else 'over'}"].append(names[worse])
    phrases = [f"{start} {listed(others)}" for start, others in groups.items()]
    if (more := len(pairs) - _MOST_PAIRS_LISTED) > 0:
        phrases.append(f"and {counted(more, 'further pair')}")
    return "; ".join(phrases)
