"""Settings, from messages to checked plain data and back."""

import math
import secrets

from msgspec.structs import replace

from bcemo.v1 import settings_pb2 as pb
from bcemo.v1.run_service_pb2 import UpdateRunRequest
from bcemo_server.engine import budget
from bcemo_server.engine.settings import SVM_RANK_DEFAULTS, Settings
from bcemo_server.engine.state import RunState
from bcemo_server.errors import invalid, over_quota, within
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.svm_rank import SvmRankSettings
from bcemo_server.preferences.svm_rank.model import KernelName
from bcemo_server.problems.problem import Problem
from bcemo_server.service.messages.strategies import STRATEGIES, with_strategy
from bcemo_server.service.validation import checks, quotas

KERNELS: dict[KernelName, pb.Kernel.ValueType] = {
    "linear": pb.KERNEL_LINEAR,
    "polynomial": pb.KERNEL_POLYNOMIAL,
    "gaussian": pb.KERNEL_GAUSSIAN,
}
_RANGES: dict[str, tuple[float, float]] = {
    "seed": (0, 2**64 - 1),
    "population_size": (2, quotas.POPULATION),
    "initial_generations": (0, quotas.GENERATIONS),
    "generations_per_query": (0, quotas.GENERATIONS),
    "final_generations": (0, quotas.GENERATIONS),
    "max_queries": (0, quotas.QUERIES),
    "query_size": (2, quotas.QUERY_SIZE),
    "shortlist_size": (1, quotas.SHORTLIST),
    "max_evaluations": (1, quotas.WHOLE_MAGNITUDE),
    "pause_after_failures": (0, 2**31 - 1),
}
_TARGET: dict[str, tuple[float, float]] = {"target_loss": (0, 1)}
_SVM_RANGES: dict[str, tuple[float, float]] = {
    "c": (1e-9, 1e9),
    "folds": (2, quotas.FOLDS),
    "target_accuracy": (0, 1),
}


def read_settings(message: pb.Settings, problem: Problem) -> Settings:
    with within("settings"):
        given = checks.present(message, _RANGES)
        stated = set(given)
        # A drawn seed is short enough to type, and exact as a number in any language.
        given.setdefault("seed", secrets.randbelow(10**9))
        if message.HasField("svm_rank"):
            with within("svm_rank"):
                given = SVM_RANK_DEFAULTS | given | {"learner": _svm_rank(message.svm_rank)}
        else:
            with within("bayesian"):
                target = checks.present(message.bayesian, _TARGET)
                given["learner"] = BayesianSettings(**target, graded=_graded(problem))
        settings = budget.fitted(Settings(**given), stated, problem.schema.external)
        settings = replace(settings, adaptive_effort=_is_adaptive(message, settings, problem))
        settings = with_strategy(settings, message, problem.schema)
        _check_products(settings, problem)
        _check_queries(settings)
    return settings


def read_budgets(message: UpdateRunRequest, state: RunState) -> Settings:
    """The run's settings with the budgets and the target that `message` sets."""
    names = "max_queries", "final_generations", "max_evaluations"
    given = checks.present(message, {name: _RANGES[name] for name in names})
    if message.HasField("more_queries"):
        if "max_queries" in given:
            raise invalid("more_queries", "cannot be combined with max_queries")
        spent = state.sole_participant.counts.spent
        more = checks.between("more_queries", message.more_queries, 0, quotas.QUERIES - spent)
        given["max_queries"] = spent + more
    if state.settings.uses_surrogate:
        given.pop("final_generations", None)
        if (wanted := given.get("max_evaluations", 0)) > quotas.SURROGATE_EVALUATIONS:
            what = "evaluations under the surrogate strategy"
            raise over_quota("max_evaluations", what, wanted, quotas.SURROGATE_EVALUATIONS)
    elif budget.is_raised(state, given.get("max_evaluations")):
        generations = budget.final_generations_for(state, given["max_evaluations"])
        given.setdefault("final_generations", min(generations, quotas.GENERATIONS))
    if "final_generations" in given:
        given["adaptive_effort"] = False
    settings = replace(state.settings, **given)
    if target := checks.present(message, _TARGET):
        if not isinstance(settings.learner, BayesianSettings):
            raise invalid("target_loss", "is for the Bayesian learner, and this run uses svm_rank")
        settings = replace(settings, learner=replace(settings.learner, **target))
    _check_queries(settings)
    return settings


def settings_message(settings: Settings) -> pb.Settings:
    learner, schedule = settings.learner, {name: getattr(settings, name) for name in _RANGES}
    schedule["adaptive_effort"] = settings.adaptive_effort
    schedule["strategy"] = STRATEGIES[settings.strategy]
    if isinstance(learner, BayesianSettings):
        return pb.Settings(
            **schedule, bayesian=pb.BayesianSettings(target_loss=learner.target_loss)
        )
    return pb.Settings(
        **schedule,
        svm_rank=pb.SvmRankSettings(
            **{name: getattr(learner, name) for name in _SVM_RANGES},
            kernels=[KERNELS[name] for name in learner.kernels],
        ),
    )


def _graded(problem: Problem) -> tuple[int, ...]:
    """The objectives that have more than one step between grades."""
    return tuple(i for i, one in enumerate(problem.schema.objectives) if len(one.grades) > 2)


def _is_adaptive(message: pb.Settings, settings: Settings, problem: Problem) -> bool:
    if message.HasField("adaptive_effort"):
        return message.adaptive_effort
    usual = Settings(0)
    return not problem.schema.external and all(
        not message.HasField(name) and getattr(settings, name) == getattr(usual, name)
        for name in ("initial_generations", "final_generations")
    )


def _svm_rank(message: pb.SvmRankSettings) -> SvmRankSettings:
    given = checks.present(message, _SVM_RANGES)
    for i, kernel in enumerate(message.kernels):
        if kernel not in KERNELS.values():
            known = ", ".join(map(pb.Kernel.Name, KERNELS.values()))
            raise invalid(f"kernels[{i}]", f"must be one of {known}")
    if message.kernels:
        given["kernels"] = tuple(name for name, code in KERNELS.items() if code in message.kernels)
    return SvmRankSettings(**given)


def _check_products(settings: Settings, problem: Problem) -> None:
    schema = problem.schema
    width = len(schema.variables) + len(schema.objectives) + len(schema.constraints)
    most_solutions = quotas.POPULATION_NUMBERS // (width + problem.scratch_width)
    solution_bytes = 8 * width + problem.caption_bytes
    for field, what, limit in (
        ("population_size", "solutions of a problem this large", most_solutions),
        (
            "query_size",
            "solutions of a problem this large",
            quotas.SOLUTIONS_BYTES // solution_bytes,
        ),
    ):
        if (amount := getattr(settings, field)) > limit:
            raise over_quota(field, what, amount, limit)


def _check_queries(settings: Settings) -> None:
    most = quotas.RUN_PAIRS // math.comb(settings.query_size, 2)
    if settings.max_queries > most:
        raise over_quota("max_queries", "queries of this query_size", settings.max_queries, most)
