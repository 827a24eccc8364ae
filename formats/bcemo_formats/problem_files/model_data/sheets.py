"""A problem's `sheets`: which data to take from which spreadsheet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bcemo.v1.problem_pb2 import Data
from bcemo_formats.documents import invalid, is_list, read_number
from bcemo_formats.names import hint, plain, quoted
from bcemo_formats.problem_files.model_data.labels import LabelLists
from bcemo_formats.spreadsheets import blocks
from bcemo_formats.spreadsheets.contract import OWN_FILE, Bounds, Option, Remark, TableError
from bcemo_formats.spreadsheets.files.opening import check_name, read_sheets
from bcemo_formats.spreadsheets.options import read_options
from bcemo_formats.spreadsheets.sheets import Sheet

_TEXT_KEYS = ("file", "rows", "matrix", "sheet", "decimal", "separator", "encoding")
_FILE_KEYS = (*_TEXT_KEYS[3:], "where", "skip", "include", "text_as_missing")
_KEYS = (*_TEXT_KEYS[:3], *_FILE_KEYS, "columns", "missing")
_MOST_SHEETS = 50
# Of all the sheets that a problem reads. It takes a few seconds, and no request could hold more.
_MOST_CELLS = 4_000_000


@dataclass(frozen=True)
class Surroundings:
    """How to reach the files beside a problem, and its author."""

    read: Callable[[str], bytes]  # By the path that the problem gives. Raises InvalidInputError.
    warn: Callable[[str], None]
    bounds: Bounds = OWN_FILE


class SheetReader:
    def __init__(self, surroundings: Surroundings, lists: LabelLists) -> None:
        self._surroundings, self._lists = surroundings, lists
        self._cell_count = 0

    def read(self, entries: Any, path: str) -> list[Data]:
        if not is_list(entries) or len(entries := list(entries)) > _MOST_SHEETS:
            raise invalid(path, f"must be a list of at most {_MOST_SHEETS} sheets")
        checked = [_checked(entry, f"{path}[{i}]") for i, entry in enumerate(entries)]
        return [data for entry in checked for data in self._read_naming_the_file(entry)]

    def _read_naming_the_file(self, entry: Mapping[str, Any]) -> list[Data]:
        origin = entry["file"] + (f" ({entry['sheet']})" if "sheet" in entry else "")
        try:
            block = self._block(entry, lambda r: self._surroundings.warn(f"{origin}: {r.message}"))
        except TableError as error:
            raise invalid(origin, error.worded(as_key)) from None
        rows: Sequence[int] = range(len(block.columns[0]) if block.columns else 0)
        if entry["rows"]:
            rows = self._lists.align(block.row_labels, origin, entry["rows"])
        if "matrix" not in entry:
            return [
                Data(name=name, shape=[len(rows)], values=[column[i] for i in rows])
                for name, column in zip(entry["columns"], block.columns, strict=True)
            ]
        across = self._lists.align(block.headings, f"the top row of {origin}", entry["columns"])
        values = [block.columns[j][i] for i in rows for j in across]
        return [Data(name=entry["matrix"], shape=[len(rows), len(across)], values=values)]

    def _block(self, entry: Mapping[str, Any], on_remark: Callable[[Remark], None]) -> blocks.Block:
        options = read_options({key: entry.get(key) for key in _FILE_KEYS})
        check_name(entry["file"])
        content = self._surroundings.read(entry["file"])
        sheets = read_sheets(entry["file"], content, options, self._surroundings.bounds, on_remark)
        self._count_cells(sheets)
        reader = blocks.BlockReader(options, entry.get("missing"), on_remark)
        if "matrix" in entry:
            return reader.matrix(sheets, entry["rows"])
        return reader.columns(sheets, entry["rows"], list(entry["columns"].values()))

    def _count_cells(self, sheets: Sequence[Sheet]) -> None:
        self._cell_count += sum(len(s.rows) * max(map(len, s.rows), default=0) for s in sheets)
        if self._cell_count > _MOST_CELLS:
            raise TableError(f"a problem's sheets may have {_MOST_CELLS:,} cells in all")


def as_key(option: Option) -> str:
    """How a problem file names an option of the spreadsheet reader."""
    return "minimize or maximize" if option is Option.OBJECTIVES else f"{option.name.lower()} ="


def _checked(given: Any, path: str) -> dict[str, Any]:
    """The entry with its keys normalised and, unless it is a matrix, headings by data name."""
    if not isinstance(given, Mapping):
        raise invalid(path, 'must be such as { file = "a.csv", rows = "item", columns = ["cost"] }')
    keys = {plain(key): key for key in _KEYS}
    entry = {keys.get(plain(str(k)), str(k)): v for k, v in given.items() if v is not None}
    if hasattr(entry.get("file"), "__fspath__"):
        entry["file"] = str(entry["file"])
    for key, value in entry.items():
        if key not in _KEYS:
            raise invalid(path, f"unknown key {quoted(key)}{hint(key, _KEYS)}")
        if key in _TEXT_KEYS and not isinstance(value, str):
            raise invalid(f"{path}.{key}", "must be text in quotes")
    if "file" not in entry:
        raise invalid(path, 'needs "file", the path of a spreadsheet')
    if "rows" not in entry or ("matrix" in entry and not entry["rows"]):
        raise invalid(path, 'needs "rows", the column that names the rows, such as rows = "item"')
    if "missing" in entry:
        entry["missing"] = read_number(entry["missing"], False, f"{path}.missing")
    entry["columns"] = _columns(entry.get("columns"), "matrix" in entry, f"{path}.columns")
    return entry


def _columns(columns: Any, is_matrix: bool, path: str) -> Any:
    if is_matrix:
        if not isinstance(columns, str | None):
            raise invalid(path, 'in a matrix, is a name for the labels across the top, as "shift"')
        return columns or ""
    if not isinstance(columns, Mapping):
        names = columns if is_list(columns) else [] if columns is None else [columns]
        columns = {str(name): name for name in names}
    if not all(isinstance(heading, str) and heading.strip() for heading in columns.values()):
        raise invalid(path, 'must be such as ["cost"], or { cost = "Unit cost" }')
    return {str(name): heading for name, heading in columns.items()}
