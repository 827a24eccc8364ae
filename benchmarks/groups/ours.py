"""Simulated members who answer in a group's run, through a real server."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from bcemo_client import Bayesian, Client, Run, Settings, Solution
from bcemo_server.arrays import Floats
from benchmarks.groups.committees import ANSWERS, RULES, TABLES, Committee, Judge
from benchmarks.learning.cases import GENERATIONS, POPULATION
from benchmarks.learning.problems import subject

EIGHT_PAIRS = Settings(max_queries=ANSWERS, query_size=2, bayesian=Bayesian(target_loss=0))
_INITIAL_GENERATIONS, _GENERATIONS_PER_ROUND = 100, 5


class Chooser(Protocol):
    def choose(self, shown: Floats) -> int: ...


def costs(run: Run, *solutions: Solution) -> Floats:
    signs = [-1 if objective.maximize else 1 for objective in run.info.objectives]
    return np.array([list(solution.objectives.values()) for solution in solutions]) * signs


def has_answered(view: Run, person: Chooser) -> bool:
    """Answers the member's next query, if they have one."""
    if query := view.next_query():
        query.choose(query.solutions[person.choose(costs(view, *query.solutions))])
    return query is not None


def decided(
    client: Client, problem: str, members: Sequence[Chooser], settings: Settings, data: Path
) -> Run:
    """The run once the members, named by their places, have answered in turn until it is over."""
    names = list(map(str, range(len(members))))
    run = client.create_run(subject(problem, data).problem, settings, participants=names)
    asked = list(zip(map(run.participant, names), members, strict=True))
    while asked:
        asked = [(view, person) for view, person in asked if has_answered(view, person)]
    return run


def choice(run: Run, rule: str) -> Floats:
    run.group.update(rule=rule)
    run.step()
    return costs(run, run.best())[0]


def regrets(client: Client, committee: Committee, data: Path) -> list[float]:
    """Under each rule. A table's queries do not depend on the rule, so one run serves both."""
    settings, found, run = replace(EIGHT_PAIRS, seed=committee.number()), [], None
    if committee.problem not in TABLES:
        settings = _within_the_peers_generations(settings)
    for rule in RULES:
        members = committee.members(data)
        if run is None or committee.problem not in TABLES:
            run = decided(
                client, committee.problem, members, replace(settings, group_rule=rule), data
            )
        found.append(Judge(committee.problem, members, rule, data).regret(choice(run, rule)))
        assert run.info.generation <= GENERATIONS
    return found


def _within_the_peers_generations(settings: Settings) -> Settings:
    """A group searches after its first answer, and after each round of answers."""
    steered = (ANSWERS + 1) * _GENERATIONS_PER_ROUND
    return replace(
        settings,
        population_size=POPULATION,
        initial_generations=_INITIAL_GENERATIONS,
        generations_per_query=_GENERATIONS_PER_ROUND,
        final_generations=GENERATIONS - _INITIAL_GENERATIONS - steered,
        adaptive_effort=False,
    )
