"""`load_table`: the spreadsheet reader for paths and DataFrames, with the command's wording."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from bcemo_client.errors import InvalidInputError
from bcemo_client.files import files_in
from bcemo_client.garbage_collection import collector_paused
from bcemo_client.problems.problem import Problem, naming_the_file, warn
from bcemo_formats.requirements import READING_FRAMES
from bcemo_formats.spreadsheets import reading
from bcemo_formats.spreadsheets.contract import (
    DecimalMark,
    Option,
    RemarkKind,
    TableError,
    TableOptions,
)
from bcemo_formats.spreadsheets.files.opening import check_name
from bcemo_formats.spreadsheets.options import read_options

Names = str | Iterable[str]
Rows = str | int | Iterable[str | int]

_REQUEST_BYTES = 64 * 2**20  # The largest request that a server accepts.


@collector_paused()
def load_table(
    source: str | PathLike[str] | Any,
    *,
    minimize: Names = (),
    maximize: Names = (),
    grades: Mapping[str, Iterable[Any]] | Names = (),
    target: Mapping[str, float | str] | Names = (),
    where: Names = (),
    label: Names | None = None,
    id: str | None = None,
    picture: str | None = None,
    link_pictures: bool = False,
    keep: Names | None = None,
    hide: Names = (),
    keep_gaps: bool = False,
    rows: Rows | None = None,
    skip: Rows = (),
    include: Rows = (),
    text_as_missing: Names = (),
    header: int | None = None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Problem:
    """The problem of choosing among the rows of a CSV file, a workbook or a DataFrame.

    The objectives are the columns in `minimize` and `maximize`, those in `grades`, each with its
    words from worst to best, and those in `target`, each with its ideal value. Only rows that meet
    every filter in `where`, such as "cut != Fair", are options. `keep_gaps` keeps those that lack
    some values. Rows are numbered as a spreadsheet program shows them, and a DataFrame's from 1.
    Each keyword is also an option of `bcemo run`, described in docs/problems/spreadsheets.md.
    """
    given = dict(locals())
    del given["source"]
    with _naming_flags():
        options = read_options(given)
        if not isinstance(source, str | PathLike):
            return _load_frame(source, options)
    path = Path(source)
    with naming_the_file(path), _naming_flags():
        return _load_file(path, options)


@contextmanager
def _naming_flags() -> Iterator[None]:
    """Rewords the reader's errors to name the command's flags, which match the keywords here."""
    try:
        yield
    except TableError as error:
        raise InvalidInputError(error.worded(_flag)) from None


def _flag(option: Option) -> str:
    if option is Option.OBJECTIVES:
        return "--minimize or --maximize, or else --grades or --target"
    return "--" + option.name.lower().replace("_", "-")


def _load_file(path: Path, options: TableOptions) -> Problem:
    check_name(path.name)
    try:
        result = reading.read_file(path.name, path.read_bytes(), options, files_in(path.parent))
    except TableError as error:
        for remark in error.remarks:
            if remark.kind is RemarkKind.ASSUMED_ENCODING:
                warn(str(path), remark.message)
        raise
    return _problem(str(path), result)


def _load_frame(native: Any, options: TableOptions) -> Problem:
    READING_FRAMES.check()
    import narwhals  # Imported here, since reading a file does not need it.

    index = getattr(native, "index", None)
    try:
        # A pandas index is treated as a column if it has a name or is not made of integers.
        if hasattr(index, "names") and (any(native.index.names) or native.index.dtype.kind != "i"):
            native = native.reset_index(drop=set(native.index.names) <= set(native.columns))
        frame = narwhals.from_native(native, eager_only=True)
    except TypeError:
        message = f"a table is a path or a DataFrame, not a {type(native).__name__}"
        raise InvalidInputError(message) from None
    except ValueError as error:
        message = f"the DataFrame's columns need names of their own: {error}"
        raise InvalidInputError(message) from None
    records = zip(*map(_cells, frame.iter_columns()), strict=True)
    result = reading.read_records(frame.columns, records, options, files_in(Path()))
    return _problem("DataFrame", result)


def _cells(series: Any) -> list[Any]:
    pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return ["" if is_null else cell for cell, is_null in pairs]


def _problem(origin: str, result: reading.Reading) -> Problem:
    """Checks that a server would accept the table, and warns of the remarks on its rows."""
    if (size := result.request.ByteSize()) > _REQUEST_BYTES:
        raise InvalidInputError(
            f"the table takes {size / 2**20:.0f} MiB, and a server accepts {_REQUEST_BYTES >> 20}; "
            "name fewer other columns with --keep"
        )
    for warning in reading.warnings(result.remarks):
        warn(origin, warning)
    return Problem(result.request)
