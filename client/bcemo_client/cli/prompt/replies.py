"""What a person types at a query."""

import itertools
import re

from bcemo_client.models.query import Query
from bcemo_client.models.run_info import RunInfo


def help_lines(run: RunInfo) -> list[str]:
    first = run.objectives[0]
    name, sign = first.name, ">=" if first.maximize else "<="
    example = first.grades[len(first.grades) // 2] if first.grades else 10
    meanings = {
        "2": "option 2 is the best",
        "2 1 3": "your order, best first; those left out count as worse",
        "2=1 3": "options 2 and 1 are about equal, and better than 3",
        "=": "they are all about equal",
        **({"d": "show the options in full detail"} if run.variables else {}),
        "s": "skip: you can't say",
        "u": "undo your last answer",
        f"{name} {sign} {example}": f'set a limit; "{name} any" lifts it',
        "f": "finish now with what has been learned",
        "q": "quit, and resume another time",
    }
    width = max(map(len, meanings))
    return [f"  {typed:{width}}  {meaning}" for typed, meaning in meanings.items()]


def read_order(reply: str, count: int) -> list[list[int]]:
    """The tiers of option numbers that `reply` names. Raises ValueError, fit to show, if none."""
    if reply == "=":
        return [list(range(1, count + 1))]
    if not re.fullmatch(r"[0-9]{1,9}((\s*[,;>=]\s*|\s+)[0-9]{1,9})*", reply):
        raise ValueError("That is not an answer. Type the number of an option, or ? for help.")
    if count < 10:  # "213" can only mean 2, 1, 3.
        reply = re.sub(r"(?<=[0-9])(?=[0-9])", " ", reply)
    groups = re.split(r"[\s,;>]+", re.sub(r"\s*=\s*", "=", reply))
    tiers = [[int(number) for number in group.split("=")] for group in groups]
    named = list(itertools.chain(*tiers))
    for number in named:
        if not 1 <= number <= count:
            raise ValueError(f"There is no option {number}; they go from 1 to {count}.")
        if named.count(number) > 1:
            raise ValueError(f"Option {number} is named twice.")
    return tiers


def submit_order(query: Query, order: list[list[int]]) -> None:
    query.rank_top([query.solutions[number - 1] for number in tier] for tier in order)
