"""A run's ranked population and answers, as JSON or CSV."""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from os import PathLike
from pathlib import Path

from bcemo_client.blocking import Run
from bcemo_client.errors import BcemoError, InvalidInputError
from bcemo_client.history import Preference
from bcemo_client.views import Solution

# A column is named by its section and its name, since a user's names may repeat across sections.
Row = dict[tuple[str, str], object]

_FORMULA_STARTS = ("=", "+", "-", "@")


def export(run: Run, path: str | PathLike[str]) -> list[Path]:
    """Writes NAME.json, or NAME.csv with NAME-answers.csv beside it. Returns what it wrote."""
    path = Path(path)
    if path.suffix.lower() not in (".csv", ".json"):
        raise InvalidInputError(f"{path}: an export must end in .csv or .json")
    try:
        if path.suffix.lower() == ".json":
            path.write_text(as_json(run), encoding="utf-8")
            return [path]
        answers_path = path.with_stem(f"{path.stem}-answers")
        _write_csv(path, _population_rows(run.population()), "rank")
        _write_csv(answers_path, _answer_rows(run.preferences()), "preference")
    except OSError as error:
        raise BcemoError(
            f"cannot write {error.filename}: {error.strerror}; run {run.id} is kept"
        ) from None
    return [path, answers_path]


def as_json(run: Run) -> str:
    population = run.population()
    document = {
        "run": asdict(run.refresh()),
        "recommendation": population[0] if population and population[0].feasible else None,
        "population": population,
        "preferences": run.preferences(),
    }
    return json.dumps(document, indent=2, ensure_ascii=False, default=_plain) + "\n"


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else vars(value)


def _population_rows(population: Sequence[Solution]) -> Iterable[Row]:
    for rank, solution in enumerate(population, 1):
        own = {
            "rank": rank,
            "feasible": solution.feasible,
            "front": solution.front,
            "value": solution.value,
        }
        yield _section("", own) | _solution_cells(solution)


def _answer_rows(preferences: Sequence[Preference]) -> Iterable[Row]:
    """A row for each solution of each answer."""
    for preference in preferences:
        own = {
            "preference": preference.id,
            "query": preference.query_id,
            "time": preference.create_time.isoformat(timespec="seconds"),
            "retracted": preference.retracted,
            "answer": preference.summary(),
        }
        if preference.aspiration:
            yield _section("", own | {"option": None}) | _section(
                "objective", preference.aspiration
            )
        for option, solution in enumerate(preference.solutions, 1):
            yield _section("", own | {"option": option}) | _solution_cells(solution)


def _solution_cells(solution: Solution) -> Row:
    naming = {"row": solution.row_number, "label": solution.label} if solution.row_number else {}
    return (
        _section("", {"id": solution.id, **naming})
        | _section("objective", solution.objectives)
        | _section("variable", solution.variables)
        | _section("constraint", solution.constraints)
        | _section("attribute", solution.attributes)
    )


def _section(section: str, cells: Mapping[str, object]) -> Row:
    return {(section, name): value for name, value in cells.items()}


def _write_csv(path: Path, rows: Iterable[Row], first_column: str) -> None:
    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row)) or [("", first_column)]
    uses = Counter(name for _, name in columns)
    headings = (
        f"{name} ({section})" if section and uses[name] > 1 else name for section, name in columns
    )
    # Without the byte-order mark, Excel does not take the file for UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, headings))
        writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    runs = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell
