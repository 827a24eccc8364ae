"""The designs that a worker evaluates, and the outcomes that it reports."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_client.errors import InvalidInputError
from bcemo_client.models.pictures import PICTURE, attach_picture
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.variables import Array, as_declared
from bcemo_formats.documents import in_order, read_number
from bcemo_formats.names import plain
from bcemo_formats.simulators.attributes import TEXT_LENGTH, as_attributes


class Design(dict[str, Any]):
    """Values by the variables' declared names. An array or a permutation is a list.

    A variable whose `active_if` is false has its resting value, and is named in `inactive`, as
    "speed" or, for an element of an array, "speed[2]".
    """

    inactive: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failure:
    """A design could not be evaluated."""

    reason: str
    attributes: Mapping[str, Any] = field(default_factory=dict, hash=False)  # Such as a log's path.


# Values by name, with any attributes and a "picture" beside them;
# or the objectives and then the constraints.
Outcome = Mapping[str, Any] | Iterable[float] | float | Failure


@dataclass(frozen=True)
class Candidate:
    id: str
    variables: Design
    lease_id: str

    @classmethod
    def from_message(cls, message: pb.Candidate, run: RunInfo) -> Self:
        numbers = zip(run.variables, message.variables[:], strict=True)
        values = {variable.name: variable.decode(number) for variable, number in numbers}
        in_place = list(values.values())
        design = Design(
            (item.name, item.part_of(in_place) if isinstance(item, Array) else values[item.name])
            for item in as_declared(run.variables, run.variable_arrays)
        )
        design.inactive = tuple(run.variables[place].name for place in message.inactive_variables)
        return cls(message.id, design, message.lease_id)


def result_message(candidate_id: str, outcome: Outcome, run: RunInfo) -> pb.EvaluationResult:
    names = [*(objective.name for objective in run.objectives), *run.constraints]
    if isinstance(outcome, Mapping) and "failure" not in names and outcome.get("failure"):
        outcome = Failure(str(outcome["failure"]), _others(outcome, [*names, PICTURE]))
    if isinstance(outcome, Failure):
        reason = outcome.reason[:TEXT_LENGTH].encode(errors="replace").decode()
        return pb.EvaluationResult(
            candidate_id=candidate_id,
            failure=reason or "no reason was given",
            attributes=as_attributes(outcome.attributes),
        )
    path, count = f"the result for {candidate_id}", len(run.objectives)
    if isinstance(outcome, Mapping):
        values = in_order(outcome, names, path, allows_others=True)
    else:
        values = list(outcome) if isinstance(outcome, Iterable) else [outcome]
    if len(values) != len(names) or outcome is None:
        given = "nothing" if outcome is None else f"{len(values)} value(s)"
        raise InvalidInputError(f"{path}: has {given}, but needs: {', '.join(names)}")
    numbers = [
        read_number(value, False, f'"{name}" in {path}')
        for name, value in zip(names, values, strict=True)
    ]
    others = _others(outcome, names) if isinstance(outcome, Mapping) else {}
    picture = others.pop(PICTURE, None)
    message = pb.EvaluationResult(
        candidate_id=candidate_id,
        objectives=numbers[:count],
        constraints=numbers[count:],
        attributes=as_attributes(others),
    )
    if picture is not None:
        attach_picture(message, picture)
    return message


def _others(outcome: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """What it holds beside its values and any failure."""
    exact, loose = {*names, "failure"}, {plain(name) for name in names if name not in outcome}
    return {k: v for k, v in outcome.items() if k not in exact and plain(str(k)) not in loose}
