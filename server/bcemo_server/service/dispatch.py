"""Routes a request to its use case."""

import functools
import pkgutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, cast

from google.protobuf.message import Message

from bcemo_server.errors import Code, ConflictError, RefusalError
from bcemo_server.identities import Watched
from bcemo_server.service.access.guard import Guard
from bcemo_server.service.access.permissions import Credential, redacted
from bcemo_server.service.calls import Continuation
from bcemo_server.service.context import Call
from bcemo_server.service.groups import routing
from bcemo_server.service.methods import TRAITS
from bcemo_server.service.repository import Repository
from bcemo_server.service.use_cases import searching
from bcemo_server.store.clock import now
from bcemo_server.store.database import Database
from bcemo_server.store.runs.run_store import RunStore

UseCase = Callable[[Call, Any], Message | Continuation]

_LEAST_CLAIM_MICROSECONDS = 200_000
_TURN_METHODS = "CreateRun", "GetQuery", "SubmitPreference", "GetPopulation"


class Service:
    def __init__(self, database_url: str) -> None:
        self.database = Database(database_url)
        self._runs = Repository(RunStore(self.database))
        self.guard = Guard(self._runs.store)
        self._is_group = functools.lru_cache(maxsize=4096)(self._runs.store.is_group)  # For life.

    def revisions(self, watched: Sequence[Watched]) -> dict[Watched, int]:
        """The watched runs' revisions. It first advances any whose last lease has expired.

        No worker may be left to do that, and the expiry itself changes no revision.
        """
        store = self._runs.store
        members: defaultdict[str, list[str]] = defaultdict(list)
        for run_id, member_id in watched:
            members[run_id] += [member_id] if member_id else []
        run_ids = list(members)
        for run_id in store.candidates.runs_with_abandoned(now()).intersection(run_ids):
            with suppress(ConflictError):
                if searching.can_advance(self._runs, store.record(run_id)):
                    searching.advance(self._runs, run_id)
        found = {Watched(run_id): number for run_id, number in store.revisions(run_ids).items()}
        for run_id, ids in members.items():
            own = self._runs.groups.revisions(run_id, ids) if ids else {}
            found |= {Watched(run_id, member_id): number for member_id, number in own.items()}
        return found

    def tidy(self) -> bool:
        return self._runs.store.tidy(now())

    def call(
        self, credential: Credential, method: str, request: Any, resumed: Continuation | None
    ) -> Message | Continuation:
        """The reply or, after one slice of a longer search, the `resumed` to call again with.

        Raises RefusalError if the call is refused, and ConflictError if it has to be redone.
        """
        grant = self.guard.authorize(credential, method, request)
        call, started = Call(self._runs, grant, credential.minting_key, resumed), now()
        call, use_case = self._routed(call, method, request)
        try:
            return redacted(grant, _use_case(use_case)(call, request))
        except ConflictError:
            # Of a member's changes, only limits can lose to a search.
            meets_searches = call.runs is self._runs or method == "UpdateRun"
            if TRAITS[method].precedes_searches and meets_searches:
                # A search on another replica commits so often that it would win every time.
                until = now() + 3 * (now() - started) + _LEAST_CLAIM_MICROSECONDS
                self._runs.store.claim(request.run_id, until)
            raise

    def _routed(self, call: Call, method: str, request: Any) -> tuple[Call, str]:
        run_id, use_case = (
            getattr(request, "run_id", call.grant.run_id),
            cast(str, TRAITS[method].use_case),
        )
        try:
            is_group = bool(run_id) and self._is_group(run_id)
        except RefusalError as refusal:  # A token outlives its run, and then lists none.
            if refusal.code is not Code.NOT_FOUND:
                raise
            is_group = False
        if is_group:
            return routing.routed(call, method, request, use_case, run_id)
        routing.check_alone(method, request)
        return call, use_case


def load_turns() -> None:
    """Imports what every conversation needs, so that no new job process makes a person wait."""
    for method in _TURN_METHODS:
        _use_case(cast(str, TRAITS[method].use_case))


@functools.cache
def _use_case(name: str) -> UseCase:
    """Imported on first use, so that a first question waits for no report or spreadsheet code."""
    folder = "" if name.startswith("groups.") else "use_cases."
    use_case: UseCase = pkgutil.resolve_name(f"{__package__}.{folder}{name}")
    return use_case
