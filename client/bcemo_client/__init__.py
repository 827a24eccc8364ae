"""The Python client of bcemo.

with bcemo_client.connect() as client:
    run = client.create_run(bcemo_client.load_problem("examples/crashworthiness.toml"))
    for query in run.queries():
        query.choose(min(query.solutions, key=lambda s: s.objectives["mass"]))
    print(run.finish().variables)
"""

from bcemo_client.client import Client, connect
from bcemo_client.errors import (
    AccessError,
    BcemoError,
    InvalidInputError,
    NoSolutionError,
    NotFoundError,
    StateError,
    UnavailableError,
)
from bcemo_client.problem import Problem, load_problem
from bcemo_client.query import Query
from bcemo_client.run import Run
from bcemo_client.settings import Settings, SvmRank
from bcemo_client.simulation import SimulatedDecisionMaker, confusion, inattention, linear_taste
from bcemo_client.views import Objective, RunInfo, Solution, Variable

__all__ = [
    "AccessError",
    "BcemoError",
    "Client",
    "InvalidInputError",
    "NoSolutionError",
    "NotFoundError",
    "Objective",
    "Problem",
    "Query",
    "Run",
    "RunInfo",
    "Settings",
    "SimulatedDecisionMaker",
    "Solution",
    "StateError",
    "SvmRank",
    "UnavailableError",
    "Variable",
    "confusion",
    "connect",
    "inattention",
    "linear_taste",
    "load_problem",
]
