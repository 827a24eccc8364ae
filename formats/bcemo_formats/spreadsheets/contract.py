"""What a caller gives to the spreadsheet reader, and the remarks and errors that it gets back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, get_args

from bcemo_formats.errors import InvalidInputError

DecimalMark = Literal[".", ","]

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """These are needed only if the file itself is ambiguous."""

    sheet: str | None = None
    decimal: DecimalMark | None = None
    separator: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *get_args(DecimalMark)):
            message = f'the decimal mark must be "." or ",", not "{self.decimal}"'
            raise TableError(message, Option.DECIMAL)


@dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions):
    """Which columns to read."""

    minimize: Sequence[str] = ()
    maximize: Sequence[str] = ()
    label: str | None = None  # The column that names the rows.
    keep: Sequence[str] | None = None  # The other columns to carry along; None keeps all.

    def __post_init__(self) -> None:
        if not all([*self.objectives, *(self.keep or ())]):
            raise TableError("a column's name cannot be empty")
        if not self.objectives:
            raise TableError(
                lambda option: f"name the columns that matter with {option}", Option.OBJECTIVES
            )
        super().__post_init__()

    @property
    def objectives(self) -> list[str]:
        return [*self.minimize, *self.maximize]


class RemarkKind(Enum):
    ASSUMED_ENCODING = auto()
    REPEATED_HEADER = auto()
    SHORT_ROWS = auto()
    UNITS_ROW = auto()
    SUMMARY_LEFT_OUT = auto()
    SUSPECTED_SUMMARY_KEPT = auto()
    NOTES_LEFT_OUT = auto()
    PERCENTAGES = auto()


@dataclass(frozen=True)
class Remark:
    """A decision that the reader took about the file, which the user should be able to check."""

    kind: RemarkKind
    message: str  # Complete in itself. It may quote the file, control characters included.
    row: int | None = None  # As a spreadsheet program numbers it; the first, if there are several.


OnRemark = Callable[[Remark], None]


class Option(Enum):
    """A part of `TableOptions`. Its value is how a message describes it in plain words."""

    OBJECTIVES = "the direction that is better in each"
    SHEET = "the sheet's name"
    DECIMAL = "the decimal mark"
    SEPARATOR = "the separator"
    ENCODING = "the encoding"


class TableError(InvalidInputError):
    """The table cannot be read. `option` is the one to change, or None if the file must change.

    A message that mentions the option is given as a function of the option's name, so that each
    caller can put in its own flag or field with `worded`. `remarks` holds those made so far.
    """

    def __init__(self, message: str | Callable[[str], str], option: Option | None = None) -> None:
        self._message = message
        self.option = option
        self.remarks: Sequence[Remark] = ()
        super().__init__(self.worded(option.value if option else ""))

    def worded(self, option_name: str) -> str:
        """The message, with `option_name` wherever it mentions the option."""
        return self._message if isinstance(self._message, str) else self._message(option_name)
