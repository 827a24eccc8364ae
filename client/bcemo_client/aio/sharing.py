"""Sharing a run: its tokens, and links to the decision maker's page."""

from datetime import timedelta
from urllib.parse import urlencode

from bcemo.v1 import access_service_pb2 as pb
from bcemo_client.aio.handle import new_request_id
from bcemo_client.connection.connection import Connection
from bcemo_client.errors import StateError
from bcemo_client.models.tokens import Role, RunToken
from bcemo_client.notebooks.page import InlinePage
from bcemo_formats.documents import read_document

_DEFAULT_LINK_LIFETIME = timedelta(days=30)
_TICKET_LIFETIME = timedelta(minutes=2)  # A browser uses it as soon as the cell has run.


async def create_token(
    connection: Connection, run_id: str, role: Role, lifetime: timedelta | None, name: str
) -> RunToken:
    request = read_document(
        {"role": role, "display_name": name},
        pb.CreateRunTokenRequest(run_id=run_id, request_id=new_request_id()),
    )
    if lifetime is not None:
        request.lifetime.FromTimedelta(lifetime)
    response = await connection.call(connection.access.CreateRunToken, request)
    return RunToken.from_message(response.token, response.secret)


async def tokens(connection: Connection, run_id: str) -> list[RunToken]:
    request = pb.ListRunTokensRequest(run_id=run_id)
    pages = connection.pages(connection.access.ListRunTokens, request)
    return [RunToken.from_message(token) async for page in pages for token in page.tokens]


async def revoke_token(connection: Connection, run_id: str, token_id: str) -> None:
    request = pb.RevokeRunTokenRequest(run_id=run_id, token_id=token_id)
    await connection.call(connection.access.RevokeRunToken, request)


async def link(
    connection: Connection,
    run_id: str = "",
    lifetime: timedelta | None = None,
    name: str = "",
    role: Role | None = "decision_maker",
    participant_id: str = "",
) -> str:
    """The address of a run's page or, without `run_id`, of the list of runs.

    A token that the user configured is included only if it is for one run, since links are printed
    and passed on. It goes in the URL's fragment, which browsers do not send to servers.
    With no `role`, it is the owner's link to a group's run, for which no token is made.
    """
    access, page = await _access_and_page(connection)
    # Unless the server is private, a run's link may be shared, so it must open only that run.
    is_for_owner = not (run_id and role)
    is_for_oneself = connection.is_private or (connection.has_local_token and is_for_owner)
    is_for_oneself = is_for_oneself and not (participant_id or role == "invitation")
    token = connection.token if is_for_oneself or access.run_id else ""
    if run_id and role and not (token or access.open):
        lifetime = _DEFAULT_LINK_LIFETIME if lifetime is None else lifetime
        made = await create_token(connection, run_id, role, lifetime, name)
        token = made.secret or ""
    items = {"run": run_id, "token": token}
    if not token:  # On an open server, nothing else says whose link it is.
        items |= {"participant": participant_id, "join": "1" * (role == "invitation")}
    fragment = urlencode({key: value for key, value in items.items() if value})
    return f"{page}#{fragment}" if fragment else page


async def inline_page(
    connection: Connection, run_id: str, participant_id: str, height: int
) -> InlinePage:
    """A notebook saves the frame's address, so that holds a ticket and never a token."""
    access, page = await _access_and_page(connection)
    if access.open:
        note = "If this is blank, start the server with --allow-origin and this notebook's origin."
        address = await link(connection, run_id, participant_id=participant_id)
        return InlinePage(address, height, note)
    ticket = await create_token(connection, run_id, "ticket", _TICKET_LIFETIME, "Notebook")
    return InlinePage(f"{page}?frame#{urlencode({'run': run_id, 'ticket': ticket.secret})}", height)


async def _access_and_page(connection: Connection) -> tuple[pb.GetAccessResponse, str]:
    access = await connection.call(connection.access.GetAccess, pb.GetAccessRequest())
    if not access.http_port:
        advice = "connect with page=True" if connection.is_private else "it runs with --no-http"
        raise StateError(f"the server has no page; {advice}", "NO_PAGE")
    return access, access.public_url or connection.reached.page(access.http_port)
