"""Problems, from files or from plain data."""

import difflib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from bcemo.v1 import problem_pb2
from bcemo.v1.run_service_pb2 import CreateRunRequest
from bcemo_client import pymoo_problems
from bcemo_client.documents import plain, read_document
from bcemo_client.errors import InvalidInputError
from bcemo_client.starting_solutions import read_starts
from bcemo_client.text_files import read_text

_KINDS = frozenset(plain(field.name) for field in problem_pb2.Problem.DESCRIPTOR.fields)
_SLIPS = {
    r"[\u2018\u2019\u201c-\u201e]": 'use straight quotes (") in place of curly ones',
    r"[\u00a0\u202f]": "retype the no-break space in that line",
    r"^\s*(//|/\*|```)": "remove that line",
    r"^\s*[}\]]": "look for a comma too many before that bracket",
    r"[=:]\s*-?\d[\d.]*,\d": "write a number as 1234.5, without a comma",
}


class Problem:
    """A problem with any name and settings of its own, from data shaped like a problem file.

    Problem({"benchmark": {"name": "dtlz2"}, "settings": {"max_queries": 3}})
    """

    def __init__(self, document: Mapping[str, Any]) -> None:
        # The kind may stand at the top, which spares a level in every heading of a TOML file.
        if isinstance(document, Mapping) and "problem" not in map(plain, document):
            kinds = {key: value for key, value in document.items() if _names_a_kind(key)}
            rest = {key: value for key, value in document.items() if key not in kinds}
            document = {"problem": kinds, **rest}
        starts = None
        if isinstance(document, Mapping):  # They go by the problem's names, so they are read last.
            document = dict(document)
            key = next((key for key in document if plain(key) == "startingsolutions"), "")
            starts = document.pop(key) if key else None
        self.request = read_document(document, CreateRunRequest())
        self.request.starting_solutions.extend(
            read_starts(() if starts is None else starts, self.request.problem)
        )

    @classmethod
    def from_pymoo(cls, problem: Any) -> Self:
        """The external problem that `Worker(problem)` evaluates."""
        return cls({"external": pymoo_problems.document(problem), "display_name": problem.name()})


def load_problem(path: str | PathLike[str]) -> Problem:
    """Reads a TOML or JSON problem file. Without a display_name, it takes the file's."""
    path = Path(path)
    parsers: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".json": _parse_json}
    parse = parsers.get(path.suffix.lower())
    if parse is None:
        raise InvalidInputError(f"{path}: a problem file must end in .toml or .json")
    with naming_the_file(path):
        if not (text := read_text(path)).strip():
            raise InvalidInputError("the file is empty")
        try:
            document = parse(text)
        except (ValueError, RecursionError) as error:
            kind = path.suffix[1:].upper()
            raise InvalidInputError(f"not valid {kind}: {error}{_advice(text, error)}") from None
        problem = Problem(document)
    problem.request.display_name = problem.request.display_name or path.stem[:200]
    return problem


@contextmanager
def naming_the_file(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"{path}: {error.strerror or error}") from None
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}", error.reason, error.field) from None


def _advice(text: str, error: Exception) -> str:
    """What is wrong with the line that the parser names, if it is a common slip."""
    if not (place := re.search(r"line (\d+)", str(error))):
        return ""
    line = [*text.split("\n"), ""][int(place[1]) - 1]
    return next((f"; {advice}" for slip, advice in _SLIPS.items() if re.search(slip, line)), "")


def _names_a_kind(key: str) -> bool:
    """True for a misspelt kind too, so that the error can suggest the right one."""
    return bool(difflib.get_close_matches(plain(key), _KINDS, cutoff=0.8))


def _parse_json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    document = dict(pairs)
    if len(document) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'the key "{key}" appears twice in one object')
    return document
