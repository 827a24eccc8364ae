"""The blocking client, which wraps the coroutines of `bcemo_client.aio`.

Over a `BlockingChannel` those coroutines never suspend, so they need no event loop.
"""

import functools
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from bcemo_client.aio.client import AsyncClient
from bcemo_client.aio.group import AsyncGroup
from bcemo_client.aio.handle import Pending
from bcemo_client.aio.run import AsyncRun
from bcemo_client.connection.channels import BlockingChannel
from bcemo_client.connection.connection import Connection
from bcemo_client.connection.destination import Destination
from bcemo_client.models.query import Opinions, Query, Turn
from bcemo_client.models.run_info import RunInfo, runs_table
from bcemo_client.notebooks.tables import MOST_ROWS, Table, Tabular

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Converted = TypeVar("Converted")
Method = Callable[Concatenate[Any, Arguments], Result]


def _drive(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Runs a coroutine that never suspends, and returns its result."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        result: Result = end.value
        return result
    raise RuntimeError("the blocking client awaited something that needs an event loop")


def _blocking(method: Method[Arguments, Coroutine[Any, Any, Result]]) -> Method[Arguments, Result]:
    """A blocking version of the coroutine `method`."""
    return _converted(method, _drive)


def _converted(
    method: Method[Arguments, Result], convert: Callable[[Result], Converted]
) -> Method[Arguments, Converted]:
    """A method that calls `method` on `self._inner` and passes the result through `convert`."""

    @functools.wraps(method)
    def wrapper(self: Any, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Converted:
        return convert(method(self._inner, *arguments, **options))

    return wrapper


def _iterate(items: AsyncGenerator[Result, None]) -> Generator[Result, None, None]:
    try:
        while True:
            yield _drive(items.asend(None))
    except StopAsyncIteration:
        return
    finally:
        _drive(items.aclose())


def _query(query: Query[Pending]) -> Query:
    return Query(query.info, lambda answer: _drive(query.submit(answer)), query.id, query.solutions)


def _optional_query(query: Query[Pending] | None) -> Query | None:
    return None if query is None else _query(query)


def _turn(turn: Turn[Pending]) -> Turn:
    return Turn(turn.info, turn.population, _optional_query(turn.query))


class Group:
    def __init__(self, inner: AsyncGroup) -> None:
        self._inner = inner

    recommendation = _blocking(AsyncGroup.recommendation)
    population = _blocking(AsyncGroup.population)
    overview = _blocking(AsyncGroup.overview)
    wait = _blocking(AsyncGroup.wait)
    add = _blocking(AsyncGroup.add)
    change = _blocking(AsyncGroup.change)
    remove = _blocking(AsyncGroup.remove)
    update = _blocking(AsyncGroup.update)
    reopen = _blocking(AsyncGroup.reopen)
    invitation = _blocking(AsyncGroup.invitation)
    owner_link = _blocking(AsyncGroup.owner_link)


class Run(Tabular):
    def __init__(self, inner: AsyncRun) -> None:
        self._inner = inner
        self.id = inner.id

    def __repr__(self) -> str:
        return repr(self._inner)

    def _table(self, is_shown: bool) -> Table:
        return self.info._table(is_shown)

    @property
    def info(self) -> RunInfo:
        """The run as the latest call left it."""
        return self._inner.info

    @property
    def volunteer(self) -> Opinions:
        """For opinions that no query asked for, on solutions of the population or of any query."""
        return Opinions(self.info, lambda answer: _drive(self._inner.volunteer.submit(answer)))

    @property
    def group(self) -> Group:
        """In a run with participants: their result together and, for the owner, who they are."""
        return Group(self._inner.group)

    def participant(self, participant_id: str) -> "Run":
        """One participant's view of a group's run, with their own queries, answers and link."""
        return Run(_drive(self._inner.participant(participant_id)))

    queries = _converted(AsyncRun.queries, lambda queries: map(_query, _iterate(queries)))
    interact = _converted(AsyncRun.interact, lambda turns: map(_turn, _iterate(turns)))
    watch = _converted(AsyncRun.watch, _iterate)
    next_query = _converted(AsyncRun.next_query, lambda query: _optional_query(_drive(query)))
    use = _converted(AsyncRun.use, lambda nothing: nothing)
    work = _blocking(AsyncRun.work)
    lease = _blocking(AsyncRun.lease)
    report = _blocking(AsyncRun.report)
    evaluations = _blocking(AsyncRun.evaluations)
    evaluation_status = _blocking(AsyncRun.evaluation_status)
    retry_failed = _blocking(AsyncRun.retry_failed)
    resume = _blocking(AsyncRun.resume)
    step = _blocking(AsyncRun.step)
    finish = _blocking(AsyncRun.finish)
    best = _blocking(AsyncRun.best)
    recommendation = _blocking(AsyncRun.recommendation)
    report_file = _blocking(AsyncRun.report_file)
    get_report = _blocking(AsyncRun.get_report)
    score_options = _blocking(AsyncRun.score_options)
    population = _blocking(AsyncRun.population)
    ranking_csv = _blocking(AsyncRun.ranking_csv)
    picture = _blocking(AsyncRun.picture)
    preferences = _blocking(AsyncRun.preferences)
    retract = _blocking(AsyncRun.retract)
    undo = _blocking(AsyncRun.undo)
    rename = _blocking(AsyncRun.rename)
    update_labels = _blocking(AsyncRun.update_labels)
    update = _blocking(AsyncRun.update)
    ask_more = _blocking(AsyncRun.ask_more)
    search_more = _blocking(AsyncRun.search_more)
    rows = _blocking(AsyncRun.rows)
    update_rows = _blocking(AsyncRun.update_rows)
    read_table = _blocking(AsyncRun.read_table)
    replace_rows = _blocking(AsyncRun.replace_rows)
    link = _blocking(AsyncRun.link)
    page = _blocking(AsyncRun.page)
    create_token = _blocking(AsyncRun.create_token)
    tokens = _blocking(AsyncRun.tokens)
    revoke_token = _blocking(AsyncRun.revoke_token)
    refresh = _blocking(AsyncRun.refresh)
    delete = _blocking(AsyncRun.delete)


class Runs(Iterator[Run], Tabular):
    """Runs, fetched as they are needed. As a table they are listed afresh, from the first."""

    def __init__(self, listing: Callable[[], AsyncGenerator[AsyncRun, None]]) -> None:
        self._listing, self._runs = listing, _iterate(listing())

    def __next__(self) -> Run:
        return Run(next(self._runs))

    def _table(self, is_shown: bool) -> Table:
        infos = (run.info for run in _iterate(self._listing()))
        if not is_shown:
            return runs_table(infos)
        table = runs_table(islice(infos, MOST_ROWS))
        return replace(table, notes=["to_dataframe() has the older ones."] * any(infos))


class Client:
    """Made by `connect`. Threads may share a client, but not a `Run`."""

    def __init__(self, destination: Destination, timeout: float) -> None:
        self._inner = AsyncClient(Connection(BlockingChannel(), destination, timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def list_runs(self, search: str = "", *, labels: Mapping[str, object] | None = None) -> Runs:
        return Runs(functools.partial(self._inner.list_runs, search, labels=labels))

    list_runs.__doc__ = AsyncClient.list_runs.__doc__
    close = _blocking(AsyncClient.close)
    create_run = _converted(AsyncClient.create_run, lambda run: Run(_drive(run)))
    get_run = _converted(AsyncClient.get_run, lambda run: Run(_drive(run)))
    join_run = _blocking(AsyncClient.join_run)
    link = _blocking(AsyncClient.link)
    evaluate_landscape = _blocking(AsyncClient.evaluate_landscape)
    expand_landscape = _blocking(AsyncClient.expand_landscape)
    analyze_landscape = _blocking(AsyncClient.analyze_landscape)
