"""Request ids, which tell a retry from a new request."""

import hashlib

from google.protobuf.message import Message

from bcemo_server.errors import invalid, quoted
from bcemo_server.service import checks
from bcemo_server.store.records import Receipt


def receipt_for(request_id: str, request: Message) -> Receipt | None:
    if not checks.text("request_id", request_id):
        return None
    content = request.DESCRIPTOR.name.encode() + request.SerializeToString(deterministic=True)
    return Receipt(request_id, hashlib.sha256(content).digest())


def check_repeat(receipt: Receipt, stored: Receipt) -> None:
    if receipt.digest != stored.digest:
        message = f"{quoted(receipt.request_id)} was used for a different request; use a new one"
        raise invalid("request_id", message, "REQUEST_ID_REUSED")
