"""The use cases of AccessService."""

from bcemo.v1 import access_service_pb2 as pb
from bcemo_server.errors import Code, RefusalError, invalid, over_quota, quoted
from bcemo_server.identities import Grant, Role
from bcemo_server.service.context import Call
from bcemo_server.service.messages import paging
from bcemo_server.service.validation import checks, quotas
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.clock import now
from bcemo_server.store.tokens import Token

_ROLES = {pb.ROLE_DECISION_MAKER: Role.DECISION_MAKER, pb.ROLE_WORKER: Role.WORKER}
_ROLE_NUMBERS = {role: number for number, role in _ROLES.items()}


def get_access(call: Call, _: pb.GetAccessRequest) -> pb.GetAccessResponse:
    """The transport fills in `public_url`, `http_port` and `temporary`, which only it knows."""
    role = _ROLE_NUMBERS.get(call.grant.role, pb.ROLE_UNSPECIFIED)
    return pb.GetAccessResponse(role=role, run_id=call.grant.run_id, open=call.grant.is_anonymous)


def create_run_token(call: Call, request: pb.CreateRunTokenRequest) -> pb.CreateRunTokenResponse:
    run_id = call.runs.record(request.run_id).id
    if request.role not in _ROLES:
        raise invalid("role", f"must be {' or '.join(map(pb.Role.Name, _ROLES))}")
    name, lifetime = checks.text("display_name", request.display_name), None
    if request.HasField("lifetime"):
        seconds = checks.seconds(request.lifetime)
        lifetime = round(1e6 * checks.between("lifetime", seconds, 1e-6, quotas.TOKEN_SECONDS))
    if call.grant.is_anonymous:
        message = "with --no-auth the server is open to all, so a token would restrict nobody"
        raise RefusalError(Code.FAILED_PRECONDITION, "SERVER_IS_OPEN", message)
    receipt = receipt_for(request.request_id, request)
    is_full = call.runs.store.tokens.listed(run_id, quotas.RUN_TOKENS - 1, 1)
    if is_full and not call.runs.load(run_id, receipt).receipt:  # A repeat adds no token.
        raise over_quota("run_id", "tokens of one run", quotas.RUN_TOKENS + 1, quotas.RUN_TOKENS)
    lesser = Grant(
        call.grant.principal, _ROLES[request.role], run_id, participant_id=call.grant.participant_id
    )
    token, secret = call.runs.store.tokens.issue(
        lesser, now(), lifetime, receipt, call.minting_key, name
    )
    return pb.CreateRunTokenResponse(token=_message(token), secret=secret)


def list_run_tokens(call: Call, request: pb.ListRunTokensRequest) -> pb.ListRunTokensResponse:
    size = paging.page_size(request.page_size, default=100, most=1000)
    run_id = call.runs.record(request.run_id).id
    start = paging.start_within(run_id, request.page_token)
    tokens = call.runs.store.tokens.listed(run_id, start, size + 1)
    return pb.ListRunTokensResponse(
        tokens=map(_message, tokens[:size]),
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


def _message(token: Token) -> pb.RunToken:
    grant = token.grant
    message = pb.RunToken(
        id=grant.token_id,
        role=_ROLE_NUMBERS[grant.role],
        revoked=token.revoked,
        display_name=token.display_name,
    )
    message.create_time.FromMicroseconds(token.create_time)
    if token.expire_time is not None:
        message.expire_time.FromMicroseconds(token.expire_time)
    return message
