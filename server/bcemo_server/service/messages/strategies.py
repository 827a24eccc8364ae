"""Which strategy a run gets."""

from msgspec.structs import replace

from bcemo.v1 import settings_pb2 as pb
from bcemo_server.engine import budget
from bcemo_server.engine.settings import Settings, StrategyName
from bcemo_server.errors import invalid, quoted
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.validation import quotas

STRATEGIES: dict[StrategyName, pb.Strategy.ValueType] = {
    StrategyName.EVOLUTION: pb.STRATEGY_EVOLUTION,
    StrategyName.SURROGATE: pb.STRATEGY_SURROGATE,
}
# Beyond this, evolution comes nearly as close for a tenth of the CPU time. The figures are in
# docs/benchmarks/simulators.md.
_LARGEST_SMALL_BUDGET = 2000


def with_strategy(settings: Settings, message: pb.Settings, schema: ProblemSchema) -> Settings:
    if message.strategy not in (pb.STRATEGY_UNSPECIFIED, *STRATEGIES.values()):
        raise invalid("strategy", "must be STRATEGY_EVOLUTION or STRATEGY_SURROGATE")
    noisy = next((objective.name for objective in schema.objectives if objective.noisy), None)
    obstacle = _obstacle(settings, message, schema)
    if noisy is not None and (obstacle or message.strategy == pb.STRATEGY_EVOLUTION):
        need = f"{quoted(noisy)} is noisy, which needs the surrogate strategy"
        raise invalid("strategy", f"{need}, but that {obstacle}" if obstacle else need)
    if message.strategy == pb.STRATEGY_SURROGATE and obstacle:
        raise invalid("strategy", f"the surrogate strategy {obstacle}")
    is_default = noisy is not None or not (obstacle or _suits_evolution(message))
    if message.strategy == pb.STRATEGY_SURROGATE or (is_default and not message.strategy):
        without_generations = dict.fromkeys(budget.SEARCHES, 0)
        return replace(settings, strategy=StrategyName.SURROGATE, **without_generations)
    return settings


def _suits_evolution(message: pb.Settings) -> bool:
    return (
        not message.HasField("max_evaluations")
        or message.max_evaluations > _LARGEST_SMALL_BUDGET
        or message.HasField("svm_rank")
        or any(field.name in budget.SEARCHES for field, _ in message.ListFields())
    )


def _obstacle(settings: Settings, message: pb.Settings, schema: ProblemSchema) -> str:
    """What keeps the surrogate strategy from this run, if anything does."""
    if not schema.external:
        return "is for external problems"
    if any(array.is_permutation for array in schema.variable_arrays):
        return "cannot search permutations"
    for name in (*budget.SEARCHES, "adaptive_effort"):
        if getattr(message, name):
            return f"has no generations, so leave out {name}"
    if settings.max_evaluations is None:
        return "needs max_evaluations"
    sizes = {
        "variables and choices of categorical ones": (
            sum(len(variable.choices) or 1 for variable in schema.variables),
            quotas.SURROGATE_INPUTS,
        ),
        "objectives and constraints": (
            len(schema.objectives) + len(schema.constraints),
            quotas.SURROGATE_OUTCOMES,
        ),
        "evaluations": (settings.max_evaluations, quotas.SURROGATE_EVALUATIONS),
    }
    for what, (count, most) in sizes.items():
        if count > most:
            return f"takes at most {most:,} {what}, not {count:,}"
    return ""
