"""What a caller gives to the spreadsheet reader, and the remarks and errors that it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, get_args

from bcemo_formats.errors import InvalidInputError

DecimalMark = Literal[".", ","]

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES


class Bounds(NamedTuple):
    """The most that a file may take. A small workbook can unpack to gigabytes."""

    unpacked_bytes: int
    cells: int  # Of all its sheets, each counted as a full grid from A1.
    memory_bytes: int  # For the process that opens a workbook,
    seconds: int  # and its processor time.


OWN_FILE = Bounds(unpacked_bytes=2**30, cells=40_000_000, memory_bytes=2**33, seconds=300)
# A cell of a workbook unpacks to about 40 bytes, and no run could hold more cells than these.
UPLOAD = Bounds(unpacked_bytes=2**27, cells=4_000_000, memory_bytes=2**30, seconds=30)


class Condition(NamedTuple):
    """A filter. With = or != a cell is compared with each of `values`, and otherwise with one."""

    column: str
    operator: str
    values: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """Where the table is in a file, and which of its rows count."""

    sheet: str | None = None
    decimal: DecimalMark | None = None
    separator: str | None = None
    encoding: str | None = None
    header: int | None = None  # Its row number, or 0 if there is none.
    # These hold row numbers and ranges, as in "5-7,9-".
    rows: str | None = None
    skip: Sequence[str] = ()
    include: Sequence[str] = ()  # Options, even if they look like totals or headings.
    where: Sequence[str | Condition] = ()
    text_as_missing: Sequence[str] = ()  # Columns in which whatever is no number is missing.

    def __post_init__(self) -> None:
        if self.decimal not in (None, *get_args(DecimalMark)):
            message = f'the decimal mark must be "." or ",", not "{self.decimal}"'
            raise TableError(message, Option.DECIMAL)


@dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions):
    """What each column is for."""

    minimize: Sequence[str] = ()
    maximize: Sequence[str] = ()
    grades: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Worst first.
    target: Mapping[str, float | str] = field(default_factory=dict)
    label: str | Sequence[str] = ()  # The columns that name the rows.
    id: str | None = None  # The column that has their ids.
    picture: str | None = None  # The column that has their pictures.
    link_pictures: bool = False  # Whether to show those that are on other sites.
    keep: Sequence[str] | None = None  # The other columns to carry along; None keeps all.
    hide: Sequence[str] = ()  # Those not to.
    keep_gaps: bool = False

    def __post_init__(self) -> None:
        if not all([*self.objectives, *(self.keep or ())]):
            raise TableError("a column's name cannot be empty")
        super().__post_init__()

    @property
    def objectives(self) -> list[str]:
        return [*self.minimize, *self.maximize, *self.grades, *self.target]


class Reply(NamedTuple):
    text: str
    changes: Mapping[str, Any]  # To the options, by name. A list is added to the one there is.


@dataclass(frozen=True)
class Doubt:
    """A remark or an error as a question, for a caller that can ask one."""

    id: str  # The same whenever the same thing is in doubt.
    question: str
    replies: Sequence[Reply]  # The likeliest first.


class RemarkKind(Enum):
    ASSUMED_ENCODING = auto()
    UNREAD = auto()
    REPEATED_HEADER = auto()
    SHORT_ROWS = auto()
    UNITS_ROW = auto()
    SUMMARY_LEFT_OUT = auto()
    SUSPECTED_SUMMARY_KEPT = auto()
    NOTES_LEFT_OUT = auto()
    PERCENTAGES = auto()
    CONVERTED = auto()
    IDLE_FILTER = auto()


@dataclass(frozen=True)
class Remark:
    """A decision that the reader took about the file, which the user should be able to check."""

    kind: RemarkKind
    message: str  # Complete in itself. It may quote the file, control characters included.
    row: int | None = None  # As a spreadsheet program numbers it; the first, if there are several.
    doubt: Doubt | None = None  # The reader has gone by its first reply.


OnRemark = Callable[[Remark], None]


class Option(Enum):
    """A part of `TableOptions`. Its value is how a message describes it in plain words."""

    OBJECTIVES = "the direction that is better in each"
    SHEET = "the sheet's name"
    DECIMAL = "the decimal mark"
    SEPARATOR = "the separator"
    ENCODING = "the encoding"
    HEADER = "the header's row"
    ROWS = "the rows to read"
    SKIP = "the rows to skip"
    INCLUDE = "the rows to include"
    WHERE = "the filter"
    GRADES = "the grades"
    TARGET = "the target"
    TEXT_AS_MISSING = "the columns whose text is missing"


Naming = Callable[[Option], str]


class TableError(InvalidInputError):
    """The table cannot be read. `option` is the one to change, or None if the file must change.

    A message that mentions options is given as a function of how they are named, so that each
    caller can put in its own flags or fields with `worded`. `remarks` holds those made so far.
    """

    def __init__(
        self,
        message: str | Callable[[Naming], str],
        option: Option | None = None,
        doubt: Doubt | None = None,
    ) -> None:
        self._message = message
        self.option, self.doubt = option, doubt
        self.remarks: Sequence[Remark] = ()
        super().__init__(self.worded(lambda option: option.value))

    def worded(self, name: Naming) -> str:
        return self._message if isinstance(self._message, str) else self._message(name)
