"""What a recommendation rests on, and how far it can be trusted."""

from bcemo.v1 import recommendation_pb2 as pb
from bcemo.v1 import run_pb2
from bcemo_server.service.wording import groups
from bcemo_server.service.wording.english import counted, listed

_MOST_LEADERS_NAMED = 3  # More would not fit in a heading.
_SMALLEST_LOSS = 0.001  # Keeps an estimated score from reading as a perfect 100.
_SMALL_LOSS = 0.05  # Below this, a score needs a third digit to show progress.
_REASONS = {
    pb.BASIS_SAFEST: (
        "Another is likelier to be your favourite, but this is the safest: it does best on average."
    ),
    pb.BASIS_PREFERRED: (
        "It comes first because you have said so; your other answers point elsewhere."
    ),
    pb.BASIS_ASPIRATION: "It comes first because it best meets what you said would be good.",
}


def recommendation_wording(found: pb.Recommendation, run: run_pb2.Run) -> pb.RecommendationWording:
    if groups.is_whole_group(run):
        return _for_group(found, run)
    return pb.RecommendationWording(
        source=_source(found, run),
        reason=_REASONS.get(found.basis, ""),
        outlook=_outlook(found, run) if len(run.objectives) > 1 else "",
        priorities=_priorities(found),
    )


def _for_group(found: pb.Recommendation, run: run_pb2.Run) -> pb.RecommendationWording:
    work = counted(run.evaluation_count, "evaluation" if run.variables else "row")
    if not found.solution.HasField("value"):
        source = f"Nobody's answers count yet, so this is the most balanced of {work}."
        return pb.RecommendationWording(source=source)
    answers, group = counted(run.answer_count - run.skip_count, "answer"), run.group
    people = f"{group.answered_count:,} of {counted(group.participant_count, 'participant')}"
    scope = ", counting only the solutions found" if run.variables else ""
    outlook = (
        "If the group's true best scores 100 and the worst trade-off 0, expect this to score about "
        f"{_score(found.expected_loss)}{scope}."
    )
    return pb.RecommendationWording(
        source=f"From {answers} by {people}, and {work}.",
        reason=groups.rule(run),
        outlook=outlook if found.HasField("expected_loss") else "",
        priorities=_priorities(found).replace("You care", "Together they care", 1),
    )


def _source(found: pb.Recommendation, run: run_pb2.Run) -> str:
    work = counted(run.evaluation_count, "evaluation" if run.variables else "row")
    if found.solution.HasField("value"):
        return f"From {counted(run.answer_count - run.skip_count, 'answer')} and {work}."
    if run.learning_status == run_pb2.LEARNING_STATUS_NO_CHOICE:
        return f"The best of {work}."
    return f"Nothing is known of your taste, so this is the most balanced of {work}."


def _outlook(found: pb.Recommendation, run: run_pb2.Run) -> str:
    is_proven = not run.variables or run.search_status == run_pb2.SEARCH_STATUS_PROVEN_BEST
    scope = "" if is_proven else ", counting only the solutions found"
    scope += " and taking their estimates as right" * found.solution.estimated
    # A participant may have the group's recommendation before them, and this is not about that.
    best = "the first in your ranking" if run.HasField("participant") else "the recommendation"
    match run.learning_status:
        case run_pb2.LEARNING_STATUS_NOTHING_LEARNED:
            return "Each answer narrows down what you value."
        case run_pb2.LEARNING_STATUS_NO_CHOICE:
            return f"Nothing beats {best} on any objective{scope}."
        case run_pb2.LEARNING_STATUS_INCONSISTENT:
            return (
                f"They fit no one taste, so {best} is little better than a guess. "
                "Take back any that you did not mean."
            )
    if found.HasField("expected_loss"):
        return (
            "If your true favourite scores 100 and the worst trade-off 0, expect "
            f"{best} to score about {_score(found.expected_loss)}{scope}."
        )
    if not run.svm_rank_model.HasField("accuracy"):
        return "It is too early to say how well your answers can be foreseen."
    return f"Of your latest comparisons, {run.svm_rank_model.accuracy:.0%} were foreseen."


def _score(loss: float) -> str:
    return f"{100 - 100 * max(loss, _SMALLEST_LOSS):.{int(loss < _SMALL_LOSS)}f}"


def _priorities(found: pb.Recommendation) -> str:
    if len(found.importance_order) < 2:
        return ""
    if not found.leading_objectives:
        return "No objective stands out"
    if len(found.leading_objectives) > _MOST_LEADERS_NAMED:
        return "Several objectives matter about equally"
    return f"You care most about {listed(found.leading_objectives)}"
