"""Reads a problem, with its optional name and settings, from TOML, JSON or plain data."""

import re
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any

import tomli  # Unlike the older tomllib, it bounds the work that a small file can cause.

from bcemo.v1 import problem_pb2
from bcemo.v1.run_service_pb2 import CreateRunRequest
from bcemo_formats.documents import invalid, key_for, parse_json, read_document
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import DISPLAY_NAME_LENGTH, nearest, plain
from bcemo_formats.pictures.rows import with_pictures
from bcemo_formats.problem_files.model_data.expanding import expand
from bcemo_formats.problem_files.model_data.rows import with_numbers
from bcemo_formats.problem_files.model_data.sheets import Surroundings
from bcemo_formats.problem_files.model_data.tables import names_a_file, read_table
from bcemo_formats.problem_files.starting_solutions import read_starts
from bcemo_formats.simulators import importing, trials

_KINDS = tuple(field.name for field in problem_pb2.Problem.DESCRIPTOR.fields)
# Stricter than for a suggestion, so that no other top-level key is mistaken for a kind.
_KIND_SIMILARITY = 0.8
# Advice for a syntax error, by a pattern that the faulty line matches.
_COMMON_MISTAKES = {
    r"[\u2018\u2019\u201c-\u201e]": 'use straight quotes (") in place of curly ones',
    r"[\u00a0\u202f]": "retype the no-break space in that line",
    r"^\s*(//|/\*|```)": "remove that line",
    r"^\s*[}\]]": "look for a comma too many before that bracket",
    r"[=:]\s*-?\d[\d.]*,\d": "write a number as 1234.5, without a comma",
}


def check_name(name: PurePath) -> None:
    if name.suffix.lower() not in (".toml", ".json"):
        raise InvalidInputError("a problem file must end in .toml or .json")


def parse_problem(name: PurePath, text: str, around: Surroundings) -> CreateRunRequest:
    """`name` must have passed `check_name`. Its stem is the default display name."""
    if not text.strip():
        raise InvalidInputError("the file is empty")
    kind = name.suffix[1:].upper()
    parse: Callable[[str], Any] = tomli.loads if kind == "TOML" else parse_json
    try:
        document = parse(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"not valid {kind}: {error}{_advice(text, error)}") from None
    request = read_problem(document, around)
    request.display_name = request.display_name or name.stem[:DISPLAY_NAME_LENGTH]
    return request


def read_problem(document: Mapping[str, Any], around: Surroundings) -> CreateRunRequest:
    # The kind may be a top-level key, so that TOML can say [formula] for [problem.formula].
    if isinstance(document, Mapping) and "problem" not in map(plain, map(str, document)):
        kinds = {key: value for key, value in document.items() if _names_a_kind(str(key))}
        rest = {key: value for key, value in document.items() if key not in kinds}
        document = {"problem": kinds, **rest}
    starts, data, table = None, list[problem_pb2.Data](), None
    # Starting solutions refer to the problem's variables by name, so they are read after it.
    if isinstance(document, Mapping):
        document = dict(document)
        starts = document.pop(key_for(document, "starting_solutions"), None)
        if isinstance(people := document.get(key := key_for(document, "participants")), list):
            document[key] = [{"id": one} if isinstance(one, str) else one for one in people]
        if isinstance(problem := document.get(key := key_for(document, "problem")), Mapping):
            if names_a_file(problem.get(kind := key_for(problem, "table"))):
                document[key], table = {**problem, kind: {}}, problem[kind]
            else:
                document[key], data = _expanded(problem, around)
    request = read_document(document, CreateRunRequest())
    if table:
        request.problem.table.CopyFrom(read_table(table, around))
    if data:
        request.problem.formula.data.extend(data)
    if isinstance(starts, str):
        starts = _imported(starts, request.problem, around)
    request.starting_solutions.extend(
        read_starts(() if starts is None else starts, request.problem)
    )
    return request


def _imported(
    name: str, problem: problem_pb2.Problem, around: Surroundings
) -> list[dict[str, Any]]:
    """The trials in the file of that name, which Optuna has exported."""

    def warn(message: str) -> None:
        around.warn(f"{name}: {message}")

    content = around.read(name)
    try:
        study = trials.read_export(name, content, around.bounds, warn)
        return importing.starting_documents(study, problem, warn)
    except InvalidInputError as error:
        raise invalid("starting_solutions", f"{name}: {error}") from None


def _expanded(
    problem: Mapping[str, Any], around: Surroundings
) -> tuple[Mapping[str, Any], list[problem_pb2.Data]]:
    for kind in ("formula", "external"):
        if isinstance(model := problem.get(key := key_for(problem, kind)), Mapping):
            model, data = expand(model, around, f"problem.{kind}")
            if data and kind == "external":
                raise invalid("problem.external", "has no formulas to use data; take only labels")
            return {**problem, key: model}, data
    if isinstance(table := problem.get(key := key_for(problem, "table")), Mapping):
        table = with_numbers(table, "problem.table")
        return {**problem, key: with_pictures(table, around.read)}, []
    return problem, []


def _advice(text: str, error: Exception) -> str:
    """How to mend the line that the parser names, if it shows a common mistake."""
    if not (place := re.search(r"line (\d+)", str(error))):
        return ""
    line = [*text.split("\n"), ""][int(place[1]) - 1]
    return next(
        (f"; {advice}" for pattern, advice in _COMMON_MISTAKES.items() if re.search(pattern, line)),
        "",
    )


def _names_a_kind(key: str) -> bool:
    """True for a misspelt kind too, so that the error can suggest the right one."""
    return nearest(key, _KINDS, _KIND_SIMILARITY) is not None
