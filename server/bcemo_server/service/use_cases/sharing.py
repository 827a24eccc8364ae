"""The use cases of AccessService."""

from contextlib import suppress

from bcemo.v1 import access_service_pb2 as pb
from bcemo_server.errors import Code, RefusalError, invalid, over_quota, quoted
from bcemo_server.identities import DEFAULT_PARTICIPANT_ID, Grant, Role
from bcemo_server.service.context import Call
from bcemo_server.service.messages import paging
from bcemo_server.service.validation import checks, quotas
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.clock import now
from bcemo_server.store.groups import no_member
from bcemo_server.store.records import RunRecord
from bcemo_server.store.tokens import Token

_ROLES = {
    pb.ROLE_DECISION_MAKER: Role.DECISION_MAKER,
    pb.ROLE_WORKER: Role.WORKER,
    pb.ROLE_INVITATION: Role.INVITATION,
    pb.ROLE_TICKET: Role.TICKET,
}
_ROLE_NUMBERS = {role: number for number, role in _ROLES.items()}
_PERSONAL = pb.ROLE_DECISION_MAKER, pb.ROLE_TICKET  # In a group, such a token is one participant's.
_REDEEMED_MICROSECONDS = 12 * 3600 * 10**6  # A working day, with room to spare.


def get_access(call: Call, _: pb.GetAccessRequest) -> pb.GetAccessResponse:
    """The transport fills in `public_url`, `http_port` and `temporary`, which only it knows."""
    role = _ROLE_NUMBERS.get(call.grant.role, pb.ROLE_UNSPECIFIED)
    access = pb.GetAccessResponse(role=role, run_id=call.grant.run_id, open=call.grant.is_anonymous)
    if call.grant.run_id:
        with suppress(RefusalError):  # A token outlives its run.
            record = call.runs.record(call.grant.run_id)
            access.participant_id = _participant_id(call.grant, record)
            is_invited = call.grant.role is Role.INVITATION
            access.run_display_name = record.display_name if is_invited else ""
    return access


def create_run_token(call: Call, request: pb.CreateRunTokenRequest) -> pb.CreateRunTokenResponse:
    run_id = (record := call.runs.record(request.run_id)).id
    if request.role not in _ROLES:
        raise invalid("role", f"must be {' or '.join(map(pb.Role.Name, _ROLES))}")
    name, lifetime = checks.text("display_name", request.display_name), None
    if request.HasField("lifetime"):
        seconds = checks.seconds(request.lifetime)
        lifetime = round(1e6 * checks.between("lifetime", seconds, 1e-6, quotas.TOKEN_SECONDS))
    holder = _holder(call, record, request)
    if call.grant.is_anonymous:
        message = "with --no-auth the server is open to all, so a token would restrict nobody"
        raise RefusalError(Code.FAILED_PRECONDITION, "SERVER_IS_OPEN", message)
    receipt = receipt_for(request.request_id, request)
    is_full = call.runs.store.tokens.listed(run_id, quotas.RUN_TOKENS - 1, 1)
    if is_full and not call.runs.load(run_id, receipt).receipt:  # A repeat adds no token.
        raise over_quota("run_id", "tokens of one run", quotas.RUN_TOKENS + 1, quotas.RUN_TOKENS)
    lesser = Grant(call.grant.principal, _ROLES[request.role], run_id, participant_id=holder)
    token, secret = call.runs.store.tokens.issue(
        lesser, now(), lifetime, receipt, call.minting_key, name
    )
    return pb.CreateRunTokenResponse(token=_message(token, record), secret=secret)


def list_run_tokens(call: Call, request: pb.ListRunTokensRequest) -> pb.ListRunTokensResponse:
    size = paging.page_size(request.page_size, default=100, most=1000)
    run_id = (record := call.runs.record(request.run_id)).id
    start = paging.start_within(run_id, request.page_token)
    tokens = call.runs.store.tokens.listed(run_id, start, size + 1)
    return pb.ListRunTokensResponse(
        tokens=(_message(token, record) for token in tokens[:size]),
        next_page_token=paging.token((run_id, start + size)) if len(tokens) > size else "",
    )


def revoke_run_token(call: Call, request: pb.RevokeRunTokenRequest) -> pb.RevokeRunTokenResponse:
    run_id = call.runs.record(request.run_id).id
    token_id = checks.text("token_id", request.token_id, required=True)
    if not call.runs.store.tokens.revoke(token_id, run_id):
        # The text is not repeated, since it may be a secret given by mistake.
        message = f"run {quoted(run_id)} has no such token; ListRunTokens gives their ids"
        raise RefusalError(Code.NOT_FOUND, "TOKEN_NOT_FOUND", message)
    return pb.RevokeRunTokenResponse()


def redeem_ticket(call: Call, _: pb.RedeemTicketRequest) -> pb.RedeemTicketResponse:
    if call.grant.role is not Role.TICKET:
        message = "this call is made with a ticket as the token"
        raise RefusalError(Code.FAILED_PRECONDITION, "NOT_A_TICKET", message)
    secret = call.runs.store.tokens.redeem(call.grant.token_id, now() + _REDEEMED_MICROSECONDS)
    if secret is None:
        raise RefusalError(Code.UNAUTHENTICATED, "BAD_TOKEN", "the ticket has just been used")
    return pb.RedeemTicketResponse(secret=secret)


def _holder(call: Call, record: RunRecord, request: pb.CreateRunTokenRequest) -> str:
    """The participant whom the token is for. Only a decision maker's is for any."""
    member_id, terms = request.participant_id, record.summary.settings.group
    if request.role == pb.ROLE_INVITATION and not (terms and terms.is_open_to_join):
        message = "an invitation needs a run that is open_to_join"
        raise RefusalError(Code.FAILED_PRECONDITION, "NOT_OPEN_TO_JOIN", message)
    if member_id and request.role not in _PERSONAL:
        raise invalid("participant_id", "belongs only with ROLE_DECISION_MAKER or ROLE_TICKET")
    if terms is None or request.role not in _PERSONAL:
        if member_id not in ("", DEFAULT_PARTICIPANT_ID):
            raise no_member(member_id)
        return DEFAULT_PARTICIPANT_ID
    if not checks.text("participant_id", member_id):
        message = "is required, since each participant has a token of their own"
        raise invalid("participant_id", message, "PARTICIPANT_REQUIRED")
    return call.runs.groups.record(record.id, member_id)[1].id


def _participant_id(grant: Grant, record: RunRecord) -> str:
    is_personal = _ROLE_NUMBERS.get(grant.role) in _PERSONAL
    return grant.participant_id if record.roster and is_personal else ""


def _message(token: Token, record: RunRecord) -> pb.RunToken:
    grant = token.grant
    message = pb.RunToken(
        id=grant.token_id,
        role=_ROLE_NUMBERS[grant.role],
        revoked=token.revoked,
        display_name=token.display_name,
        participant_id=_participant_id(grant, record),
    )
    message.create_time.FromMicroseconds(token.create_time)
    if token.expire_time is not None:
        message.expire_time.FromMicroseconds(token.expire_time)
    return message
