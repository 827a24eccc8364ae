"""Starting solutions as a caller gives them: a list, or the trials of an Optuna study."""

import functools
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from bcemo.v1 import problem_pb2 as pb
from bcemo_client.problems.problem import naming_the_file, warn
from bcemo_formats.problem_files.starting_solutions import Start, read_starts
from bcemo_formats.simulators import importing, trials
from bcemo_formats.spreadsheets.contract import OWN_FILE

# `Any` stands for an Optuna study and its DataFrame, whose libraries may not be installed.
Starts = Iterable[Start] | str | PathLike[str] | Any


def starting_messages(source: Starts, problem: pb.Problem) -> list[pb.StartingSolution]:
    if isinstance(source, str | PathLike):
        path, on_remark = Path(source), functools.partial(warn, str(source))
        with naming_the_file(path):
            study = trials.read_export(path.name, path.read_bytes(), OWN_FILE, on_remark)
            return read_starts(importing.starting_documents(study, problem, on_remark), problem)
    if trials.is_study(source):
        on_remark = functools.partial(warn, "the study")
        source = importing.starting_documents(trials.read_study(source), problem, on_remark)
    return read_starts(source, problem)
