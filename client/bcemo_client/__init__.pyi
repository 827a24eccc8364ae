# The public names. Each is imported when it is first used.
from . import aio
from .blocking import Client, Run
from .candidates import Candidate, Failure
from .connecting import connect
from .errors import (
    AccessError,
    BcemoError,
    InvalidInputError,
    NoSolutionError,
    NotFoundError,
    StateError,
    UnavailableError,
)
from .exports import export
from .history import Preference
from .landscape import Landscape, Polynomial, Term, load_landscape
from .landscape_views import Analysis, Evaluation
from .problem import Problem, load_problem
from .query import Query, Turn
from .recommendation import ExchangeRate, Recommendation, RunnerUp
from .settings import Bayesian, Settings, SvmRank
from .simulation import SimulatedDecisionMaker, confusion, inattention, linear_taste
from .tables.loading import load_table
from .tokens import RunToken
from .views import Limit, Objective, RunInfo, Solution, Variable
from .worker import Worker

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
