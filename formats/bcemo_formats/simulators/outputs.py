"""Where an Optuna trial keeps each of a problem's objectives and constraints."""

from collections.abc import Callable, Iterable, Sequence

from bcemo.v1 import problem_pb2 as pb
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import plain, quoted
from bcemo_formats.simulators.trials import Study, Trial

Source = tuple[str, str]  # A field of `Trial`, and a key in it.
Warn = Callable[[str], None]


class Outputs:
    def __init__(self, study: Study, problem: pb.ExternalProblem, warn: Warn) -> None:
        self._study, self._warn = study, warn
        self._attributes = _by_plain_name(n for trial in study.trials for n in trial.user_attrs)
        self._sources = {
            "objectives": self._objective_sources(problem.objectives[:]),
            "constraints": self._constraint_sources(problem.constraints[:]),
        }

    def of(self, trial: Trial) -> dict[str, list[float]]:
        """A missing value is NaN, which makes the trial a failure."""

        def value(name: str, source: Source) -> float:
            cell = getattr(trial, source[0]).get(source[1])
            return self._study.number(cell, f"{quoted(name)} of {trial.label}")

        return {part: list(map(value, one, one.values())) for part, one in self._sources.items()}

    def _objective_sources(self, objectives: Sequence[pb.Objective]) -> dict[str, Source]:
        """By the study's metric names, or else in order; user attributes make up any others."""
        names, values = [objective.name for objective in objectives], self._study.value_names
        metrics = _by_plain_name(values)
        found = {name: ("values", metrics[plain(name)]) for name in names if plain(name) in metrics}
        if len(values) != len(names):
            found = self._in_attributes(names) | found
        found |= self._in_order([name for name in names if name not in found], found.values())
        for objective in objectives:
            self._check_direction(objective, found[objective.name])
        return {name: found[name] for name in names}

    def _in_order(self, names: Sequence[str], taken: Iterable[Source]) -> dict[str, Source]:
        """The study's remaining values, for the objectives that no name has matched."""
        sources, used = [("values", name) for name in self._study.value_names], set(taken)
        spare = [source for source in sources if source not in used]
        # Named values that match no objective are more likely a mistake than in the right order.
        has_order = len(spare) == 1 or all(name.isdecimal() for _, name in spare)
        if names and not (len(names) == len(spare) and has_order):
            raise InvalidInputError(
                f"cannot tell which of the study's {len(sources)} value(s) is {quoted(names[0])};"
                " name the objectives as its metric names or user attributes are named"
            )
        if len(names) > 1 and not self._study.maximized:
            self._warn(f"its values are taken in order, as {', '.join(map(quoted, names))}")
        return dict(zip(names, spare, strict=False))

    def _check_direction(self, objective: pb.Objective, source: Source) -> None:
        maximized = self._study.maximized.get(source[1]) if source[0] == "values" else None
        if maximized not in (None, objective.direction == pb.DIRECTION_MAXIMIZE):
            raise InvalidInputError(
                f"the study {'maximises' if maximized else 'minimises'} the value that stands for"
                f" {quoted(objective.name)}, and the problem does not; check the objectives' order"
            )

    def _constraint_sources(self, constraints: Sequence[pb.Constraint]) -> dict[str, Source]:
        """A user attribute of that name or, for `upper = 0`, one of Optuna's own constraints."""
        own = _by_plain_name(name for trial in self._study.trials for name in trial.constraints)
        if own and not constraints:
            self._warn("the study's constraints are ignored, since the problem has none")
        found = self._in_attributes([constraint.name for constraint in constraints])
        has_order = sum(name.isdecimal() for name in own) == len(constraints)
        for place, constraint in enumerate(constraints):
            key = own.get(plain(constraint.name)) or (str(place) if has_order else None)
            if key and constraint.name not in found and _is_at_most_zero(constraint):
                found[constraint.name] = "constraints", key
            if constraint.name not in found:
                raise InvalidInputError(
                    f"the study has no value for the constraint {quoted(constraint.name)}; it"
                    " needs a user attribute of that name or, for one of Optuna's own, upper = 0"
                )
        return {constraint.name: found[constraint.name] for constraint in constraints}

    def _in_attributes(self, names: Sequence[str]) -> dict[str, Source]:
        keys = {name: self._attributes.get(plain(name)) for name in names}
        return {name: ("user_attrs", key) for name, key in keys.items() if key}


def _by_plain_name(names: Iterable[str]) -> dict[str, str]:
    return {plain(name): name for name in dict.fromkeys(names)}


def _is_at_most_zero(constraint: pb.Constraint) -> bool:
    return constraint.HasField("upper") and not (constraint.upper or constraint.HasField("lower"))
