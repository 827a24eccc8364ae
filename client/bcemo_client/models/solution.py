"""A solution as the server reports it, with values keyed by name, not position."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from bcemo.v1 import run_pb2
from bcemo_client.garbage_collection import collector_paused
from bcemo_client.models.objectives import grade_words
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.variables import Labelled, VariableValue
from bcemo_client.notebooks.tables import Table, Tabular
from bcemo_formats.exports.columns import Cells, with_headings


@dataclass(frozen=True)
class Solution(Tabular):
    """A design or a table's row. A categorical variable has the name of its choice.

    In `objectives` a gap is NaN and a grade is its index, so that they can be compared and
    weighed. `grades` has the words.

    `variables` and `definitions` have an entry for each element of an array, such as "w[0]".
    `arrays` has the arrays of both whole, and `labelled` those that have labels, by label.
    """

    id: str
    variables: Mapping[str, VariableValue]
    objectives: Mapping[str, float]
    constraints: Mapping[str, float]
    feasible: bool
    front: int
    value: float | None
    label: str
    attributes: Mapping[str, str]
    row_number: int | None
    definitions: Mapping[str, float] = field(default_factory=dict)  # Those marked `show`.
    inactive: Sequence[str] = ()  # The keys of `variables` whose values mean nothing here.
    arrays: Mapping[str, list[VariableValue]] = field(default_factory=dict)
    labelled: Mapping[str, Labelled] = field(default_factory=dict)
    score: float | None = None  # `value` from 0 to 100, for a feasible solution.
    grades: Mapping[str, str] = field(default_factory=dict)
    # Whether any objective is a prediction: it is noisy, or the design has not been evaluated.
    estimated: bool = False
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # Of each estimate.
    measurement_count: int = 0  # If it is estimated.
    estimate_note: str = ""
    picture_id: str = ""  # Set if `Run.picture` has one for it.

    @classmethod
    def of_objectives(cls, objectives: Mapping[str, float]) -> Self:
        """For a point that is no solution of the run, such as an aspiration."""
        return cls("", {}, objectives, {}, True, 0, None, "", {}, None)

    def _table(self, is_shown: bool) -> Table:
        own = {"id": self.id, "label": self.label, "score": self.score, "feasible": self.feasible}
        inactive = set(self.inactive)
        sections: dict[str, Mapping[str, object]] = {
            "": own | ({"estimated": True} if self.estimated else {}),
            "objective": {**self.objectives, **self.grades},
            "definition": self.definitions,
            "variable": {k: None if k in inactive else v for k, v in self.variables.items()},
            "constraint": self.constraints,
            "attribute": self.attributes,
        }
        cells: Cells = {(s, k): [v] for s, values in sections.items() for k, v in values.items()}
        return Table(with_headings(cells), notes=[self.estimate_note], is_one_thing=True)


@collector_paused()
def read_solutions(messages: Iterable[run_pb2.Solution], run: RunInfo) -> list[Solution]:
    variable_names = [variable.name for variable in run.variables]
    objective_names = [objective.name for objective in run.objectives]
    discrete = [variable for variable in run.variables if variable.kind != "real"]
    definition_names = [definition.name for definition in run.definitions]
    graded = [objective for objective in run.objectives if objective.grades]
    is_plain = not (definition_names or run.variable_arrays)

    def read(message: run_pb2.Solution) -> Solution:
        # Not strict: a solution in an answer taken from an earlier run has only objectives.
        variables: dict[str, Any] = dict(zip(variable_names, message.variables[:], strict=False))
        for variable in discrete if variables else ():
            variables[variable.name] = variable.decode(variables[variable.name])
        attributes, inactive = message.attributes, message.inactive_variables
        values = dict(zip(objective_names, message.objectives[:], strict=True))
        return Solution(
            message.id,
            variables,
            values,
            dict(zip(run.constraints, message.constraints[:], strict=False)),
            message.feasible,
            message.front,
            message.value if message.HasField("value") else None,
            message.label,
            {name: attributes[name] for name in sorted(attributes)},
            message.row_number or None,
            {} if is_plain else dict(zip(definition_names, message.definitions[:], strict=False)),
            tuple(variable_names[place] for place in inactive) if inactive else (),
            *(({}, {}) if is_plain else _arrays(message, list(variables.values()), run)),
            score=message.score if message.HasField("score") else None,
            grades=grade_words(values, graded) if graded else {},
            **(_estimates(message, objective_names) if message.estimated else {}),
            picture_id=message.picture_id,
        )

    return [read(message) for message in messages]


def _estimates(message: run_pb2.Solution, names: Sequence[str]) -> dict[str, Any]:
    ranges = zip(names, message.ranges, strict=False)
    return {
        "estimated": True,
        "ranges": {name: (r.low, r.high) for name, r in ranges if r.low < r.high},
        "measurement_count": message.measurement_count,
        "estimate_note": message.estimate_note,
    }


def _arrays(
    message: run_pb2.Solution, variables: Sequence[VariableValue], run: RunInfo
) -> tuple[dict[str, list[VariableValue]], dict[str, Labelled]]:
    whole, labelled = dict[str, list[VariableValue]](), dict[str, Labelled]()
    for arrays, values, inactive in (
        (run.variable_arrays, variables, set(message.inactive_variables)),
        (run.definition_arrays, message.definitions[:], set()),
    ):
        for array in arrays if values else ():
            whole[array.name] = array.part_of(values)
            if array.labels:
                labelled[array.name] = array.by_label(whole[array.name], inactive)
    return whole, labelled
