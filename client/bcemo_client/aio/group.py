"""The group that decides in a run, as coroutines. Its result is for its participants too."""

from collections.abc import Iterable, Mapping
from contextlib import aclosing
from datetime import timedelta

from bcemo.v1 import group_service_pb2 as pb
from bcemo.v1.run_service_pb2 import GetRecommendationRequest
from bcemo_client.aio import evaluations, lists, searching, sharing, streams
from bcemo_client.aio.handle import Handle, OnProgress, new_request_id
from bcemo_client.aio.worker_loop import WorkerLoop
from bcemo_client.arguments import checked_methods
from bcemo_client.errors import AccessError, NoSolutionError, NotFoundError
from bcemo_client.models.participants import Participant, participant_messages
from bcemo_client.models.results.overview import GroupOverview
from bcemo_client.models.results.population import Population
from bcemo_client.models.results.recommendation import Recommendation
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.settings import GroupRule
from bcemo_formats.documents import read_document

_PAGE_SIZE = 200


@checked_methods
class AsyncGroup:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle.of_group()
        self._methods, self._run_id = handle.connection.groups, handle.info.id

    async def recommendation(self) -> Recommendation:
        """The group's. A participant who has not finished gets a StateError."""
        request = GetRecommendationRequest(run_id=self._run_id)
        response = await self._handle.call(self._handle.methods.GetRecommendation, request)
        if response.run.HasField("participant"):
            raise lists.hidden()
        info = self._handle.info
        if not response.HasField("recommendation"):
            raise NoSolutionError(info.obstacle() or "nothing is feasible", "NO_FEASIBLE_SOLUTION")
        return Recommendation.from_message(response.recommendation, info)

    async def population(self, limit: int | None = None) -> Population:
        """The group's ranking. A participant who has not finished gets a StateError."""
        return await lists.population(self._handle, limit)

    async def overview(self, limit: int | None = None) -> GroupOverview:
        """Who has answered, what each would lose by the group's choice, and where they disagree.

        It lists only the first `limit` participants. The rest covers everyone in any case.
        """
        lists.check_limit(limit)
        size = min(limit or _PAGE_SIZE, _PAGE_SIZE)
        request, pages = pb.GetGroupOverviewRequest(run_id=self._run_id, page_size=size), []
        replies = self._handle.connection.pages(self._methods.GetGroupOverview, request)
        async with aclosing(replies):
            async for page in replies:
                pages.append(page)
                if limit is not None and sum(len(one.participants) for one in pages) >= limit:
                    break
        self._handle.update_info(pages[-1].run)
        return GroupOverview.from_messages(pages, self._handle.info, limit)

    async def wait(self, on_progress: OnProgress | None = None) -> RunInfo:
        """For the owner: waits until the run has finished, and does its search meanwhile."""
        handle = self._handle
        if handle.worker:
            await WorkerLoop(handle, handle.worker, until_query=False).work(on_progress)
            return handle.info
        async with aclosing(streams.watch(handle)) as changes:
            async for info in changes:
                if info.participant:
                    raise AccessError("only the run's owner can follow the group", "ROLE_FORBIDS")
                if info.revision < handle.info.revision:  # A later one is on its way.
                    continue
                if on_progress:
                    on_progress(info)
                if info.state == "finished":
                    break
                evaluations.check_not_paused(handle)
                if info.state == "ready":
                    await searching.step(handle, None)
        return handle.info

    async def add(self, participants: Iterable[Participant | str]) -> RunInfo:
        messages = participant_messages(participants)
        request = pb.AddParticipantsRequest(run_id=self._run_id, participants=messages)
        await self._handle.call(self._methods.AddParticipants, request)
        return self._handle.info

    async def change(
        self, participant_id: str, *, display_name: str | None = None, weight: float | None = None
    ) -> RunInfo:
        """A weight of 0 leaves someone out of the result, and keeps their answers."""
        request = pb.UpdateParticipantRequest(run_id=self._run_id, participant_id=participant_id)
        read_document({"display_name": display_name, "weight": weight}, request)
        await self._handle.call(self._methods.UpdateParticipant, request)
        return self._handle.info

    async def remove(self, participant_id: str) -> bool:
        """Permanently, with their answers, limits and links. False if they were not there."""
        request = pb.RemoveParticipantRequest(run_id=self._run_id, participant_id=participant_id)
        try:
            await self._handle.call(self._methods.RemoveParticipant, request)
        except NotFoundError as error:
            if error.reason != "PARTICIPANT_NOT_FOUND":
                raise
            return False
        return True

    async def update(
        self,
        *,
        rule: GroupRule | None = None,
        open_to_join: bool | None = None,
        max_participants: int | None = None,
        show_group_result: bool | None = None,
    ) -> RunInfo:
        return await self._update(
            {
                "group_rule": rule,
                "open_to_join": open_to_join,
                "max_participants": max_participants,
                "show_group_result": show_group_result,
            }
        )

    async def reopen(self) -> RunInfo:
        """Undoes the closing that the owner's `finish()` does."""
        return await self._update({"reopen": True})

    async def invitation(self, lifetime: timedelta | None = None) -> str:
        """A link at which anyone can join under a name. It makes the run `open_to_join`."""
        await self.update(open_to_join=True)
        return await sharing.link(
            self._handle.connection, self._run_id, lifetime, role="invitation"
        )

    async def owner_link(self) -> str:
        """The address of the owner's page. It may hold your own token, so keep it to yourself."""
        return await sharing.link(self._handle.connection, self._run_id, role=None)

    async def _update(self, changes: Mapping[str, object]) -> RunInfo:
        request = pb.UpdateGroupRequest(run_id=self._run_id, request_id=new_request_id())
        await self._handle.call(self._methods.UpdateGroup, read_document(changes, request))
        return self._handle.info
