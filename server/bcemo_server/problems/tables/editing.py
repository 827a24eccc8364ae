"""Adds, corrects and removes rows. A row keeps its place, which is its design."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.problems.captions import Caption, packed, unpacked
from bcemo_server.problems.tables.table import TableSpec, row_id

Values = tuple[float | None, ...]  # None for a gap, since NaN would not equal itself.


class Row(NamedTuple):
    caption: Caption
    values: Values


class Change(NamedTuple):
    kind: Literal["added", "corrected", "removed"]
    row: Row  # As it is now or, if it was removed, as it was.
    old: Row | None = None  # If it was corrected.


class Editor:
    """A removed row leaves its caption behind if its place is `shown` in some query or answer.

    Any other leaves its place to the next new row, so that a table with a turnover does not grow.
    """

    def __init__(self, spec: TableSpec, shown: Collection[int], revision: int) -> None:
        self._spec, self._shown, self._revision = spec, shown, revision
        self._values = values_of(spec.values)
        self._captions, self._ids = list(spec.packed_captions), list(spec.all_ids())
        self._numbers: list[int] = spec.row_numbers.tolist()
        self._removed = set(spec.removed)
        self._free = sorted(self._removed.difference(shown), reverse=True)
        self._places = {name: place for place, name in enumerate(self._ids) if name}
        self.last_number = max(spec.last_number, *self._numbers)
        self.changes: list[Change] = []
        self.renumbered_count = 0

    def __len__(self) -> int:
        return len(self._ids) - len(self._removed)

    def has(self, name: str) -> bool:
        return name in self._places and self._places[name] not in self._removed

    def row(self, name: str) -> Row:
        place = self._places[name]
        return Row(unpacked(self._captions[place]), self._values[place])

    def ids(self) -> list[str]:
        return list(filter(self.has, self._places))

    def numbers(self) -> Iterator[int]:
        return (number for place, number in enumerate(self._numbers) if place not in self._removed)

    def known_rows(self) -> list[Row]:
        """Those of the table by number, and then those that were removed after being shown."""
        places = sorted(self._places.values(), key=lambda i: (i in self._removed, self._numbers[i]))
        return [self.row(self._ids[place]) for place in places]

    def new_id(self, number: int, reserved: Collection[str]) -> str:
        """For a row that has none of its own. No other row of the run has ever been given it."""
        name, is_taken = row_id(number), number <= self.last_number
        while is_taken or name in self._places or name in reserved:
            name, is_taken = f"{name}.{self._revision}", False
        return name

    def put(self, row: Row) -> None:
        """Adds the row or, if the table has one with its id, puts it in place of that."""
        name = row.caption.id
        if not self.has(name):
            self.changes.append(Change("added", row))
        elif (old := self.row(name)) == row:
            return
        elif old == Row(replace(row.caption, row_number=old.caption.row_number), row.values):
            self.renumbered_count += 1
        else:
            self.changes.append(Change("corrected", row, old))
        place = self._places[name] if name in self._places else self._new_place(name)
        self._values[place], self._captions[place] = row.values, packed(row.caption)
        self._numbers[place] = row.caption.row_number
        self.last_number = max(self.last_number, row.caption.row_number)
        self._removed.discard(place)

    def remove(self, name: str) -> None:
        self.changes.append(Change("removed", self.row(name)))
        self._removed.add(place := self._places[name])
        if place not in self._shown:
            del self._places[name]
            self._ids[place], self._captions[place] = "", packed(Caption(""))
            self._free.append(place)

    def spec(self) -> TableSpec:
        return replace(
            self._spec,
            values=np.array(self._values, np.float64),
            packed_captions=tuple(self._captions),
            row_numbers=np.array(self._numbers, np.intp),
            ids=tuple(self._ids),
            removed=tuple(sorted(self._removed)),
            last_number=self.last_number,
        )

    def _new_place(self, name: str) -> int:
        if not self._free:
            self._free.append(len(self._ids))
            self._ids.append("")
            self._values.append(())
            self._captions.append(b"")
            self._numbers.append(0)
        self._places[name] = place = self._free.pop()
        self._ids[place] = name
        return place


def values_of(values: Floats) -> list[Values]:
    return list(map(tuple, np.where(np.isnan(values), np.array(None), values).tolist()))
