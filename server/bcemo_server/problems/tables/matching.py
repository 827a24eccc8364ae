"""Brings a table up to date from a new version of its source, whose rows may have no ids.

Rows may have been sorted, inserted and deleted there, so a row's number alone says little.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from msgspec.structs import replace

from bcemo_server.problems.tables.editing import Editor, Row


def _content(row: Row) -> Hashable:
    return row.caption.label, row.values, frozenset(row.caption.attributes.items())


# What two versions of one row share, from the surest sign to the least sure. None is no sign.
_SIGNS: tuple[Callable[[Row], Hashable], ...] = (
    _content,
    lambda row: (row.caption.label, row.values),
    lambda row: (row.caption.label, row.caption.row_number),
    lambda row: row.caption.label or None,
)


def replace_rows(editor: Editor, rows: Sequence[Row]) -> None:
    """Leaves the table with just these `rows`. One with an empty id takes its earlier self's."""
    ids = _earlier_ids(editor.known_rows(), rows)
    kept = set(ids)
    for name in editor.ids():
        if name not in kept:
            editor.remove(name)
    for row, name in zip(rows, ids, strict=True):
        name = name or editor.new_id(row.caption.row_number, kept)
        editor.put(Row(replace(row.caption, id=name), row.values))


def _earlier_ids(known: Sequence[Row], rows: Sequence[Row]) -> list[str]:
    ids = [row.caption.id for row in rows]
    for sign in _SIGNS:
        taken, unmatched = set(ids), defaultdict[Hashable, deque[str]](deque)
        known = [row for row in known if row.caption.id not in taken]
        for row in known:
            unmatched[sign(row)].append(row.caption.id)
        unmatched.pop(None, None)
        for place, row in enumerate(rows):
            if not ids[place] and (candidates := unmatched.get(sign(row))):
                ids[place] = candidates.popleft()
    return ids
