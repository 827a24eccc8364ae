"""The Python client of bcemo.

For example:

    with bcemo_client.connect() as client:
        run = client.create_run(bcemo_client.load_problem("examples/crashworthiness.toml"))
        for query in run.queries():
            query.choose(min(query.solutions, key=lambda s: s.objectives["mass"]))
        print(run.finish().variables)
"""

from bcemo_client import aio
from bcemo_client.blocking import Client, Run, connect
from bcemo_client.candidates import Candidate, Failure
from bcemo_client.errors import (
    AccessError,
    BcemoError,
    InvalidInputError,
    NoSolutionError,
    NotFoundError,
    StateError,
    UnavailableError,
)
from bcemo_client.exports import export
from bcemo_client.history import Preference
from bcemo_client.landscape import Landscape, Polynomial, Term, load_landscape
from bcemo_client.landscape_views import Analysis, Evaluation
from bcemo_client.problem import Problem, load_problem
from bcemo_client.query import Query, Turn
from bcemo_client.recommendation import ExchangeRate, Recommendation, RunnerUp
from bcemo_client.settings import Bayesian, Settings, SvmRank
from bcemo_client.simulation import SimulatedDecisionMaker, confusion, inattention, linear_taste
from bcemo_client.tables import load_table
from bcemo_client.tokens import RunToken
from bcemo_client.views import Limit, Objective, RunInfo, Solution, Variable
from bcemo_client.worker import Worker

__all__ = [
    "AccessError",
    "Analysis",
    "Bayesian",
    "BcemoError",
    "Candidate",
    "Client",
    "Evaluation",
    "ExchangeRate",
    "Failure",
    "InvalidInputError",
    "Landscape",
    "Limit",
    "NoSolutionError",
    "NotFoundError",
    "Objective",
    "Polynomial",
    "Preference",
    "Problem",
    "Query",
    "Recommendation",
    "Run",
    "RunInfo",
    "RunToken",
    "RunnerUp",
    "Settings",
    "SimulatedDecisionMaker",
    "Solution",
    "StateError",
    "SvmRank",
    "Term",
    "Turn",
    "UnavailableError",
    "Variable",
    "Worker",
    "aio",
    "confusion",
    "connect",
    "export",
    "inattention",
    "linear_taste",
    "load_landscape",
    "load_problem",
    "load_table",
]
