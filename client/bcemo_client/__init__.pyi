# The public names. Each is imported when it is first used.
from . import aio
from .blocking import Client, Group, Run, Runs
from .connecting import connect
from .errors import (
    AccessError,
    BcemoError,
    InvalidInputError,
    NoSolutionError,
    NotFoundError,
    PausedError,
    StateError,
    UnavailableError,
)
from .exports.exporting import export, export_evaluations
from .landscapes.landscape import Landscape, Polynomial, Term, load_landscape
from .landscapes.results import Analysis, Evaluation
from .models.exclusions import Exclusion
from .models.history import Preference
from .models.objectives import Limit, Objective
from .models.participants import Participant
from .models.pictures import Picture
from .models.query import PreferenceId, Query, Turn
from .models.results.overview import GroupOverview, ParticipantOverview
from .models.results.population import Population
from .models.results.recommendation import (
    ExchangeRate,
    OptionScore,
    Recommendation,
    RunnerUp,
    Shortlisted,
)
from .models.results.report import Report
from .models.results.rows import Row, RowChange, RowsUpdate
from .models.run_info import RunInfo, runs_table
from .models.settings import Bayesian, Settings, SvmRank
from .models.simulators.candidates import Candidate, Design, Failure
from .models.simulators.evaluations import Evaluations, EvaluationStatus, RunEvaluation
from .models.solution import Solution
from .models.tokens import RunToken
from .models.variables import Array, Definition, Variable
from .problems.problem import Problem, load_problem
from .problems.tables import load_table
from .simulation import SimulatedDecisionMaker, confusion, inattention, linear_taste
from .workers.worker import Worker

__all__ = [
    "AccessError",
    "Analysis",
    "Array",
    "Bayesian",
    "BcemoError",
    "Candidate",
    "Client",
    "Definition",
    "Design",
    "Evaluation",
    "EvaluationStatus",
    "Evaluations",
    "ExchangeRate",
    "Exclusion",
    "Failure",
    "Group",
    "GroupOverview",
    "InvalidInputError",
    "Landscape",
    "Limit",
    "NoSolutionError",
    "NotFoundError",
    "Objective",
    "OptionScore",
    "Participant",
    "ParticipantOverview",
    "PausedError",
    "Picture",
    "Polynomial",
    "Population",
    "Preference",
    "PreferenceId",
    "Problem",
    "Query",
    "Recommendation",
    "Report",
    "Row",
    "RowChange",
    "RowsUpdate",
    "Run",
    "RunEvaluation",
    "RunInfo",
    "RunToken",
    "RunnerUp",
    "Runs",
    "Settings",
    "Shortlisted",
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
    "export_evaluations",
    "inattention",
    "linear_taste",
    "load_landscape",
    "load_problem",
    "load_table",
    "runs_table",
]
