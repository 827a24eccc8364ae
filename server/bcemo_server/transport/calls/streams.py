"""Interact and WatchRun. They only make unary calls in sequence, and keep no run's state."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable
from typing import Any, TypeVar, cast

from google.protobuf.message import Message

from bcemo.v1 import run_pb2
from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.errors import Code, RefusalError, invalid
from bcemo_server.identities import Watched
from bcemo_server.service.calls import parse_request
from bcemo_server.service.validation import quotas
from bcemo_server.transport.calls.caller import Caller
from bcemo_server.transport.monitoring.call_log import logged
from bcemo_server.transport.waiting import until_either

Reply = TypeVar("Reply", bound=Message)

_REJECTABLE = (Code.INVALID_ARGUMENT, Code.FAILED_PRECONDITION)


async def watch_run(caller: Caller, payload: bytes) -> AsyncGenerator[Message, None]:
    with logged("WatchRun") as entry:
        request = cast(pb.WatchRunRequest, parse_request("WatchRun", payload))
        entry.run_id, seen = request.run_id, request.after_revision
        if seen < 0:
            raise invalid("after_revision", f"must not be negative, but is {seen}")
        while True:
            run = await _get_run(caller, request)
            if run.revision > seen:
                seen = run.revision
                yield pb.WatchRunResponse(run=run)
            await caller.wait_for_change(_view(run), seen)


async def interact(caller: Caller, payloads: AsyncIterable[bytes]) -> AsyncGenerator[Message, None]:
    incoming = aiter(payloads)
    with logged("Interact") as entry:
        start = _start(await anext(incoming, b""))
        entry.run_id = start.run_id
        reading = asyncio.ensure_future(anext(incoming, None))
        try:
            seen, is_due, is_first = 0, True, True
            while True:
                if is_due:
                    request = pb.GetQueryRequest(
                        run_id=start.run_id, participant_id=start.participant_id
                    )
                    reply = await _unary(caller, request, pb.GetQueryResponse)
                    run, seen = reply.run, reply.run.revision
                    if not (is_first and reply.HasField("query")):
                        yield pb.InteractResponse(
                            run=run, population=await _first_page(caller, run, start.page_size)
                        )
                    if run.state == run_pb2.RUN_STATE_FINISHED:
                        return
                    if reply.HasField("query"):
                        yield pb.InteractResponse(run=run, query=reply.query)
                is_due, is_first = True, False
                # `reading` is never cancelled here, since that could lose a message.
                await until_either(reading, caller.wait_for_change(_view(run), seen))
                if reading.done():
                    if (payload := reading.result()) is None:
                        return
                    reading = asyncio.ensure_future(anext(incoming, None))
                    yield (outcome := await _submit(caller, run, payload))
                    is_due = outcome.HasField("acknowledged")
        finally:
            reading.cancel()


def _start(payload: bytes) -> pb.StartInteraction:
    request = cast(pb.InteractRequest, parse_request("Interact", payload))
    if not request.HasField("start"):
        raise invalid("start", "must be the first message of the stream")
    if request.start.page_size < 0:
        raise invalid("start.page_size", f"must not be negative, but is {request.start.page_size}")
    return request.start


async def _submit(caller: Caller, run: run_pb2.Run, payload: bytes) -> pb.InteractResponse:
    (run_id, member_id), request_id = _view(run), ""
    try:
        request = cast(pb.InteractRequest, parse_request("Interact", payload))
        request_id = request.submit.request_id[: quotas.NAME_LENGTH]
        if not request.HasField("submit"):
            raise invalid("submit", "is required in every message but the first")
        if request.submit.run_id not in ("", run_id):
            raise invalid("run_id", "must be empty, or the run that the stream was started on")
        if member_id and request.submit.participant_id not in ("", member_id):
            raise invalid("participant_id", "must be empty, or the one that the stream is for")
        request.submit.MergeFrom(
            pb.SubmitPreferenceRequest(run_id=run_id, participant_id=member_id)
        )
        content = await caller.call("SubmitPreference", request.submit.SerializeToString())
    except RefusalError as refusal:
        if refusal.code not in _REJECTABLE:
            raise
        rejection = pb.Rejection(
            code=refusal.code.value,
            reason=refusal.reason,
            message=str(refusal),
            field=refusal.field,
            request_id=request_id,
        )
        whose = pb.WatchRunRequest(run_id=run_id, participant_id=member_id)
        return pb.InteractResponse(run=await _get_run(caller, whose), rejected=rejection)
    reply = pb.SubmitPreferenceResponse.FromString(content)
    acknowledgement = pb.Acknowledgement(
        preference_id=reply.preference_id,
        request_id=request_id,
        effect=reply.effect,
        explanation=reply.explanation,
    )
    return pb.InteractResponse(run=reply.run, acknowledged=acknowledgement)


async def _first_page(caller: Caller, run: run_pb2.Run, size: int) -> pb.GetPopulationResponse:
    request = pb.GetPopulationRequest(
        run_id=run.id, participant_id=run.participant.id, page_size=size
    )
    return await _unary(caller, request, pb.GetPopulationResponse)


async def _get_run(caller: Caller, whose: pb.WatchRunRequest) -> run_pb2.Run:
    request = pb.GetRunRequest(run_id=whose.run_id, participant_id=whose.participant_id)
    return (await _unary(caller, request, pb.GetRunResponse)).run


def _view(run: run_pb2.Run) -> Watched:
    return Watched(run.id, run.participant.id)


async def _unary(caller: Caller, request: Message, reply_type: type[Reply]) -> Reply:
    method = request.DESCRIPTOR.name.removesuffix("Request")
    return reply_type.FromString(
        (await caller.perform(method, request.SerializeToString())).payload
    )


STREAMS: dict[str, Callable[[Caller, Any], AsyncGenerator[Message, None]]] = {
    "Interact": interact,
    "WatchRun": watch_run,
}
