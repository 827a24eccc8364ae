"""An exchange rate as a sentence, in pieces that are text and a figure by turns."""

from bcemo.v1 import problem_pb2, recommendation_pb2, run_pb2
from bcemo_formats.criteria import grade_step
from bcemo_formats.numbers import rough, single


def rate_wording(rate: recommendation_pb2.ExchangeRate, run: run_pb2.Run) -> list[str]:
    objectives = {objective.name: objective for objective in run.objectives}
    pieces = [""]
    if rate.better_grade:
        pieces[0] = grade_step(rate.objective, rate.better_grade, rate.worse_grade)
    else:
        pieces = _with_improvement(pieces, objectives[rate.objective], rate.step)
    pieces[-1] += " is worth about "
    pieces = _with_improvement(pieces, objectives[rate.in_terms_of], rate.step * rate.amount)
    if rate.HasField("lower"):
        pieces[-1] += " (likely "
        pieces += [rough(rate.step * rate.lower), " to ", rough(rate.step * rate.upper), ")"]
    return pieces


def _with_improvement(
    pieces: list[str], objective: problem_pb2.Objective, amount: float
) -> list[str]:
    """Adds words such as "5 kg of mass", or "0.1 % of depth towards 61.5"."""
    words = f" {objective.unit} of {objective.name}" if objective.unit else f" of {objective.name}"
    if objective.HasField("target"):
        return [*pieces, rough(amount), f"{words} towards ", single(objective.target), ""]
    return [*pieces, rough(amount), words]
