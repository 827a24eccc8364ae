"""A table's options as a message, which its run keeps so that the edited sheet is read alike."""

from pathlib import PurePath
from typing import Any

from bcemo.v1 import table_file_pb2 as pb
from bcemo_formats.spreadsheets.choosing.conditions import as_condition
from bcemo_formats.spreadsheets.contract import WORKBOOK_SUFFIXES, Condition, TableOptions


def choices_message(options: TableOptions) -> pb.TableChoices:
    """The label must be a list of columns."""
    fields: dict[str, Any] = vars(options) | {
        "grades": [{"column": name, "words": words} for name, words in options.grades.items()],
        "target": [{"column": name, "value": _text(x)} for name, x in options.target.items()],
        "where": [as_condition(condition)._asdict() for condition in options.where],
        # A message has no empty list. Keeping only an objective keeps no other column.
        "keep": None if options.keep is None else options.keep or options.objectives[:1],
    }
    return pb.TableChoices(**fields)


def keywords(message: pb.TableChoices) -> dict[str, Any]:
    """For `read_options`."""
    given: dict[str, Any] = {field.name: value for field, value in message.ListFields()}
    return given | {
        "grades": [(entry.column, entry.words) for entry in message.grades],
        "target": [(entry.column, entry.value) for entry in message.target],
        "where": [Condition(f.column, f.operator, list(f.values)) for f in message.where],
    }


def for_file(earlier: pb.TableChoices, name: str) -> pb.TableChoices:
    """Without what does not apply, should the sheet have been saved in another format since."""
    choices = pb.TableChoices()
    choices.CopyFrom(earlier)
    if PurePath(name).suffix.lower() in WORKBOOK_SUFFIXES:
        choices.separator = choices.encoding = ""
    else:
        choices.sheet = ""
    return choices


def caution(choices: pb.TableChoices) -> str:
    """About the choices that name rows by their numbers, which editing may have changed."""
    ranges = {"reads only": choices.rows, "skips": ",".join(choices.skip)}
    ranges["takes for options"] = ",".join(choices.include)
    said = " and ".join(f"{verb} rows {numbers}" for verb, numbers in ranges.items() if numbers)
    return said and f"as before, this {said}; check that those have not moved"


def _text(target: float | str) -> str:
    """A number with an exponent cannot be mistaken for one with a mark between its thousands."""
    return target if isinstance(target, str) else f"{target:.16e}"
