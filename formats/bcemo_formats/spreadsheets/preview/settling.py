"""Reads a table as far as it can, and collects its doubts where a command would stop at one."""

from dataclasses import dataclass, field, replace
from typing import Any

from bcemo_formats.spreadsheets.choosing.table import ChosenTable
from bcemo_formats.spreadsheets.contract import Doubt, Remark, Reply, TableError, TableOptions
from bcemo_formats.spreadsheets.layout.headers import Header

_MOST_OPEN_DOUBTS = 6  # Each costs another reading, and more would swamp the person.


@dataclass
class Settled:
    table: ChosenTable | None = None
    remarks: list[Remark] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # Those that the person must settle.
    fault: TableError | None = None


def settle(header: Header, options: TableOptions) -> Settled:
    """If the columns' roles are at fault, the table is read without them, to still show it."""
    settled = _with_likeliest_replies(header, options)
    unmarked = replace(options, minimize=(), maximize=(), grades={}, target={}, where=(), label=())
    if settled.table or unmarked == options:
        return settled
    plain = _with_likeliest_replies(header, unmarked)
    return replace(plain, doubts=settled.doubts, fault=settled.fault)


def _with_likeliest_replies(header: Header, options: TableOptions) -> Settled:
    doubts: list[Doubt] = []
    while True:
        remarks: list[Remark] = []
        try:
            table = ChosenTable(header, options, remarks.append)
            if not options.objectives:
                _look_for_summaries(table)
            return Settled(table, remarks, doubts)
        except TableError as error:
            if not error.doubt or error.doubt in doubts:
                return Settled(None, remarks, doubts, error)
            doubts.append(error.doubt)
            if len(doubts) == _MOST_OPEN_DOUBTS:
                return Settled(None, remarks, doubts)
            options = _changed(options, error.doubt.replies[0])


def _look_for_summaries(table: ChosenTable) -> None:
    """Until some columns are chosen, all those of numbers tell which rows are totals."""
    columns, values = table.selection.columns, []
    for index in columns.numeric:
        try:
            values.append(columns.numbers_despite_text(index).values)
        except TableError as error:
            if error.doubt:  # About the decimal mark.
                raise
    table.selection.drop_summaries(values)


def _changed(options: TableOptions, reply: Reply) -> TableOptions:
    for key, value in reply.changes.items():
        merged: Any = [*getattr(options, key), *value] if isinstance(value, list) else value
        options = replace(options, **{key: merged})
    return options
