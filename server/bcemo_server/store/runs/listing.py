"""Which runs a listing holds, and in what order."""

from collections.abc import Callable
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

from bcemo_formats.names import plain
from bcemo_server.identities import Grant
from bcemo_server.store.tables import runs

Selected = TypeVar("Selected", bound=sa.Select[Any])

_NAMES_AT_ONCE = 1000


def newest_first(select: Selected, grant: Grant, before: tuple[int, str] | None) -> Selected:
    """The grant's runs, past the (create_time, id) `before`."""
    select = select.order_by(runs.c.create_time.desc(), runs.c.id.desc())
    select = select.where(runs.c.owner == grant.principal)
    if grant.run_id:
        select = select.where(runs.c.id == grant.run_id)
    if before is not None:
        select = select.where(sa.tuple_(runs.c.create_time, runs.c.id) < before)
    return select


def matching_ids(
    connection: sa.Connection, grant: Grant, before: tuple[int, str] | None, count: int, search: str
) -> list[str]:
    matches = matcher(search)
    names = newest_first(sa.select(runs.c.id, runs.c.display_name), grant, before)
    with connection.execute(names.execution_options(yield_per=_NAMES_AT_ONCE)) as rows:
        found = (run_id for run_id, name in rows if run_id == search.strip() or matches(name))
        return list(islice(found, count))


def matcher(search: str) -> Callable[[str], bool]:
    """Not in SQL, since the databases fold the case of different letters, if of any but ASCII."""
    words = [plain(word) for word in search.split()]
    return lambda name: all(map(plain(name).__contains__, words))
