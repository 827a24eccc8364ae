"""Reads and changes the rows of a table's run."""

from collections.abc import Mapping
from typing import Any

from bcemo.v1 import table_service_pb2 as pb
from bcemo_client.aio.handle import Handle, new_request_id
from bcemo_client.models.results.rows import Row, RowsUpdate
from bcemo_client.problems.problem import Problem
from bcemo_client.problems.rows import reread

SECONDS_PER_ROW = 2e-4  # Added to the timeout of a call that ranks a table.
_PAGE_SIZE = 10_000


async def rows(handle: Handle, search: str) -> list[Row]:
    request = pb.ListRowsRequest(run_id=handle.info.id, page_size=_PAGE_SIZE, search=search)
    return [
        Row.from_message(message, handle.info)
        async for page in handle.connection.pages(handle.connection.tables.ListRows, request)
        for message in page.rows
    ]


async def read_again(handle: Handle, source: object, options: Mapping[str, Any]) -> Problem:
    request = pb.ListRowsRequest(run_id=handle.info.id, page_size=1)
    response = await handle.connection.call(handle.connection.tables.ListRows, request)
    return reread(source, response.choices, handle.info, options)


async def update(handle: Handle, request: pb.UpdateRowsRequest, dry_run: bool) -> RowsUpdate:
    request.run_id, request.request_id = handle.info.id, new_request_id()
    request.validate_only = dry_run
    count = handle.info.evaluation_count + len(request.add) + len(request.table.rows)
    method, seconds = handle.connection.tables.UpdateRows, SECONDS_PER_ROW * count
    return RowsUpdate.from_message(await handle.call(method, request, work_seconds=seconds))
