"""A run's ranked population and answers, as JSON, CSV or a workbook, and its report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from textwrap import shorten

import msgspec

from bcemo.v1.report_pb2 import Report
from bcemo_client.arguments import checked
from bcemo_client.blocking import Run
from bcemo_client.errors import BcemoError, InvalidInputError
from bcemo_client.exports.paths import SUFFIXES, endangered_by, remember, written_by
from bcemo_client.models.history import Preference
from bcemo_client.models.pictures import Picture
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.printing import printable_json
from bcemo_formats.exports.columns import (
    Cells,
    Column,
    SolutionValues,
    ranking_columns,
    solution_cells,
    with_headings,
)
from bcemo_formats.exports.csv_lines import write_csv
from bcemo_formats.requirements import WRITING_WORKBOOKS

# The most characters in an Excel cell. An answer on all pairs of 100 solutions would take more.
_LONGEST_CELL = 32_767
_READ_ATTEMPTS = 3


@checked
def export(run: Run, path: str | PathLike[str], *, overwrite: bool = False) -> list[Path]:
    """Writes NAME.json, NAME.xlsx, or NAME.csv and NAME-answers.csv. Returns what it wrote.

    An external run's export also has its evaluations; as CSV, in NAME-evaluations.csv.
    A workbook ends with the report, and NAME.html is the report alone.
    It replaces an earlier export, but any other file only with `overwrite`.
    """
    path = _checked(path, overwrite, (*SUFFIXES, ".html"))
    with _writing(run, path):
        if path.suffix.lower() == ".json":
            path.write_bytes(as_json(run))
            return _remembered([path])
        if path.suffix.lower() == ".xlsx":
            path.write_bytes(_workbook(run))
            return _remembered([path])
        if path.suffix.lower() == ".html":
            path.write_bytes(run.report_file())
            return _remembered([path])
        _write_ranking(run, path)
        sheets, others = _histories(run), written_by(path)[1:]
        for target, columns in zip(others, sheets.values(), strict=False):
            write_csv(target, columns)
        return _remembered([path, *others[: len(sheets)]])


@checked
def export_evaluations(run: Run, path: str | PathLike[str], *, overwrite: bool = False) -> Path:
    """Writes only an external run's evaluations, to NAME.json, NAME.xlsx or NAME.csv."""
    path, evaluations = _checked(path, overwrite), run.evaluations()
    with _writing(run, path):
        if path.suffix.lower() == ".json":
            path.write_bytes(_json({"run": run.info, "evaluations": list(evaluations)}))
        elif path.suffix.lower() == ".xlsx":
            path.write_bytes(_as_workbook({"Evaluations": evaluations.columns()}))
        else:
            write_csv(path, evaluations.columns())
    remember(path)
    return path


def _checked(
    name: str | PathLike[str], overwrite: bool, suffixes: Sequence[str] = SUFFIXES
) -> Path:
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise InvalidInputError(f"{path}: an export must end in {' or '.join(suffixes)}")
    if not overwrite and (endangered := endangered_by(path)):
        advice = "choose another name, or pass overwrite=True"
        raise InvalidInputError(f"{endangered[0]} exists, and is not an unedited export; {advice}")
    return path


@contextmanager
def _writing(run: Run, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BcemoError(
            f"cannot write {error.filename or path}: {error.strerror}; run {run.id} is kept"
        ) from None


def _remembered(files: list[Path]) -> list[Path]:
    for file in files:
        remember(file)
    return files


def as_json(run: Run) -> bytes:
    population = run.population()
    document: dict[str, object] = {
        "run": run.refresh(),
        "recommendation": population[0] if population and population[0].feasible else None,
        "population": population,
    }
    if run.info.is_whole_group:
        document |= {"group": run.group.overview(), "preferences_by_participant": _answers(run)}
    else:
        document["preferences"] = run.preferences()
    return _json(document | ({"evaluations": list(run.evaluations())} if run.info.external else {}))


def _json(document: object) -> bytes:
    return printable_json(msgspec.json.format(msgspec.json.encode(document), indent=2)) + b"\n"


def _workbook(run: Run) -> bytes:
    """All its sheets are of one revision, unless the run changes too often to be read so."""
    for _ in range(_READ_ATTEMPTS):
        report, sheets = run.get_report(), {"Ranking": _ranking(run), **_histories(run)}
        if run.refresh().revision == report.revision:
            break
    pictures = {key: picture for key in report.picture_ids if (picture := run.picture(key))}
    return _as_workbook(sheets, report.message, pictures)


def _as_workbook(
    sheets: dict[str, list[Column]],
    report: Report | None = None,
    pictures: dict[str, Picture] | None = None,
) -> bytes:
    WRITING_WORKBOOKS.check()
    from bcemo_formats.exports.sheet_files import workbook

    return workbook(sheets, report, pictures)


def _write_ranking(run: Run, path: Path) -> None:
    try:
        path.write_bytes(run.ranking_csv())
    except BcemoError as error:
        if error.reason != "LINE_TOO_LONG":  # For a reply of the server's, but not for a file.
            raise
        write_csv(path, _ranking(run))


def _ranking(run: Run) -> list[Column]:
    return ranking_columns(SolutionValues.of(run.population(), run.info), run.info)


def _histories(run: Run) -> dict[str, list[Column]]:
    return {
        "Answers": _answer_columns(_answers(run), run.info),
        **({"Evaluations": run.evaluations().columns()} if run.info.external else {}),
    }


def _answers(run: Run) -> dict[str, list[Preference]]:
    """By participant, in a group."""
    if not run.info.is_whole_group:
        return {"": run.preferences()}
    return {name: run.participant(name).preferences() for name in run.group.overview().participants}


def _answer_columns(answers: dict[str, list[Preference]], info: RunInfo) -> list[Column]:
    """A row for each solution of each answer, and for each aspiration."""
    rows: list[tuple[Preference, int | None, Solution]] = []
    names: list[str] = []
    summaries: list[str] = []
    for name, preferences in answers.items():
        for entry in preferences:
            if entry.aspiration:
                rows.append((entry, None, Solution.of_objectives(entry.aspiration)))
            rows += [(entry, option, shown) for option, shown in enumerate(entry.shown(), 1)]
            names += [name] * (added := len(rows) - len(names))
            summaries += [shorten(entry.summary(), _LONGEST_CELL)] * added
    entries = [entry for entry, _, _ in rows]
    cells: Cells = {("", "participant"): names} if info.is_whole_group else {}
    cells |= {
        ("", "preference"): [entry.id for entry in entries],
        ("", "query"): [entry.query_id for entry in entries],
        ("", "time"): [entry.create_time.isoformat(timespec="seconds") for entry in entries],
        ("", "retracted"): [entry.retracted for entry in entries],
        ("", "answer"): summaries,
        ("", "option"): [option for _, option, _ in rows],
    }
    solutions = SolutionValues.of([solution for _, _, solution in rows], info)
    return with_headings(cells | solution_cells(solutions, info))
