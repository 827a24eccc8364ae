"""Problems, from files or from plain data."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from bcemo.v1.run_service_pb2 import CreateRunRequest
from bcemo_client.arguments import checked
from bcemo_client.errors import InvalidInputError
from bcemo_client.files import files_in
from bcemo_client.printing import printable
from bcemo_client.problems import pymoo_problems
from bcemo_formats import text_files
from bcemo_formats.problem_files import reading
from bcemo_formats.problem_files.model_data.sheets import Surroundings

_log = logging.getLogger("bcemo_client")


class Problem:
    """A problem, optionally with a name and settings, from data shaped like a problem file.

    For example: Problem({"benchmark": {"name": "dtlz2"}, "settings": {"max_queries": 3}})

    Its `data` may hold NumPy arrays, Series and DataFrames. The files of its `sheets` are looked
    for in the working directory.
    """

    def __init__(self, document: Mapping[str, Any] | CreateRunRequest) -> None:
        self.request = (
            document
            if isinstance(document, CreateRunRequest)
            else reading.read_problem(document, _surroundings(Path(), "problem"))
        )

    @classmethod
    def from_pymoo(cls, problem: Any) -> Self:
        """The external problem that `Worker(problem)` evaluates."""
        return cls({"external": pymoo_problems.document(problem), "display_name": problem.name()})


@checked
def load_problem(path: str | PathLike[str]) -> Problem:
    """Reads a TOML or JSON problem file. The display name defaults to the file's name."""
    path = Path(path)
    with naming_the_file(path):
        reading.check_name(path)
        text, warning = text_files.decode(path.read_bytes())
        if warning:
            warn(str(path), warning)
        return Problem(reading.parse_problem(path, text, _surroundings(path.parent, str(path))))


def _surroundings(folder: Path, origin: str) -> Surroundings:
    return Surroundings(files_in(folder), lambda message: warn(origin, message))


def warn(origin: str, message: str) -> None:
    """Logs a warning about how a file or a DataFrame was read."""
    _log.warning("%s: %s.", origin, printable(message))


@contextmanager
def naming_the_file(path: Path) -> Iterator[None]:
    """Raises any error of reading as an InvalidInputError that starts with the path."""
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"{path}: {error.strerror or error}") from None
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}", error.reason, error.field) from None
