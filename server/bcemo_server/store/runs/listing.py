"""Which runs a listing holds, and in what order."""

from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from bcemo_formats.names import plain
from bcemo_server.identities import Grant, Role
from bcemo_server.store.encoding import decode
from bcemo_server.store.tables import runs

Selected = TypeVar("Selected", bound=sa.Select[Any])

_NAMES_AT_ONCE = 1000


class Filter(NamedTuple):
    search: str
    labels: dict[str, str]


EVERY_RUN = Filter("", {})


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
    connection: sa.Connection,
    grant: Grant,
    before: tuple[int, str] | None,
    count: int,
    wanted: Filter,
) -> list[str]:
    has_words = matcher(wanted.search)

    def matches(run: Any) -> bool:
        # A guest is not shown labels, so must not be able to test for them either.
        labels = stored_labels(run.labels) if grant.role is Role.OWNER else {}
        if not labels.items() >= wanted.labels.items():
            return False
        texts = run.display_name, *map("=".join, labels.items())
        return run.id == wanted.search or has_words("\0".join(texts))  # No word spans two.

    listed = newest_first(sa.select(runs.c.id, runs.c.display_name, runs.c.labels), grant, before)
    with connection.execute(listed.execution_options(yield_per=_NAMES_AT_ONCE)) as rows:
        return [run.id for run in islice(filter(matches, rows), count)]


def matcher(search: str) -> Callable[[str], bool]:
    """Not in SQL, since the databases fold the case of different letters, if of any but ASCII."""
    words = [plain(word) for word in search.split()]
    return lambda name: all(map(plain(name).__contains__, words))


def stored_labels(content: bytes | None) -> dict[str, str]:
    labels: dict[str, str] = decode(content, dict[str, str]) if content else {}
    return labels
