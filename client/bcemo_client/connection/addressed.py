"""A connection on which every call is about one participant of a group."""

from typing import Any

from google.protobuf.descriptor import MethodDescriptor

from bcemo_client.connection.channels import Stream
from bcemo_client.connection.connection import Connection


class Addressed(Connection):
    """It fills in the `participant_id` of each request that has one, and shares all the rest."""

    def __init__(self, shared: Connection, participant_id: str) -> None:
        self.shared, self._participant_id = shared, participant_id

    def __getattr__(self, name: str) -> Any:
        return getattr(self.shared, name)

    async def call(self, method: MethodDescriptor, request: Any, **options: Any) -> Any:
        return await self.shared.call(method, self._addressed(request), **options)

    async def open(self, method: MethodDescriptor, request: Any) -> Stream:
        self._addressed(getattr(request, "start", request))
        return await self.shared.open(method, request)

    def _addressed(self, request: Any) -> Any:
        if hasattr(request, "participant_id"):
            request.participant_id = self._participant_id
        return request


def for_everyone(connection: Connection) -> Connection:
    return connection.shared if isinstance(connection, Addressed) else connection
