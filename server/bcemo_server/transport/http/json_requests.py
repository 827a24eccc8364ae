"""Requests from protobuf's JSON, with errors that name the faulty field and what it takes.

Each value is checked before protobuf's parser sees it. That parser speaks of Python's types, and
lets some mistakes through: it reads `true` as an enum's first value, and any text as base64.
"""

import functools
import json
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message_factory import GetMessageClass

from bcemo_formats.documents import NUMBER_TEXT, parse_json, place_of
from bcemo_server.errors import RefusalError, invalid, over_quota, quoted, suggestion
from bcemo_server.service.methods import METHODS
from bcemo_server.service.validation import entry_counts, quotas

# The largest valid request is an explicit landscape, with an object and a list for each term.
_MOST_CONTAINERS = 2 * quotas.TERMS + 1000
# Either alphabet, with or without padding, and in lines as the base64 command writes it.
_BASE64 = re.compile(r"[A-Za-z0-9+/_\r\n-]*+={0,2}\s*")
_SECONDS = re.compile(r"-?[0-9]{1,11}(\.[0-9]+)?s")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class _Kind(NamedTuple):
    wanted: str  # It reads on from "must be".
    fits: Callable[[Any], object]


def request_from_json(method: str, body: bytes) -> bytes:
    message = METHODS[method].input_type
    document = _parsed(body)
    if len(body) > entry_counts.SMALL_REQUEST_BYTES:
        entry_counts.check_json(document, message)
    _check_object(document, message, "")
    try:
        return json_format.ParseDict(document, GetMessageClass(message)()).SerializeToString()
    except json_format.ParseError as error:
        raise _malformed(str(error).rstrip(".")) from None


def _parsed(body: bytes) -> Any:
    try:
        text = body.decode("utf-8-sig").strip() or "{}"
    except UnicodeDecodeError:
        raise _malformed("must be UTF-8") from None
    if not text.startswith("{"):
        raise _malformed("must be a JSON object")
    # Counted first, so that the parser cannot exhaust the memory.
    if (count := text.count("{") + text.count("[")) > _MOST_CONTAINERS:
        raise over_quota("request", "objects and lists", count, _MOST_CONTAINERS)
    try:
        return parse_json(text, parse_constant=str)  # Python writes NaN without the quotes.
    except RecursionError:
        raise _malformed("is nested too deeply") from None
    except ValueError as error:
        raise _malformed(f"is not valid JSON: {error}") from None


def _malformed(message: str) -> RefusalError:
    return invalid("request", message, "MALFORMED_REQUEST")


def _check_object(document: Any, message: Descriptor, path: str) -> None:
    if type(document) is not dict:
        example = f'{{"{message.fields[0].json_name}": ...}}' if message.fields else "{}"
        raise _mismatch(path, f"a JSON object such as {example}", document)
    fields, given = _fields(message), dict[str, str]()  # The key that has set each field or oneof.
    for key, value in document.items():
        if key not in fields:
            raise invalid(path or "request", f"has no field {quoted(key)}{_advice(key, message)}")
        if value is not None:
            slot, check = fields[key]
            if (first := given.setdefault(slot, key)) != key:
                raise invalid(path or "request", f'has both "{first}" and "{key}"; keep one')
            check(value, f"{path}.{key}" if path else key)


def _advice(key: str, message: Descriptor) -> str:
    if parent := place_of(key, message):
        return f'; it belongs inside "{parent.json_name}"'
    known = [field.json_name for field in message.fields]
    return suggestion(key, known) or f"; it has {', '.join(known) or 'none'}"


@functools.cache
def _fields(message: Descriptor) -> dict[str, tuple[str, Callable[[Any, str], None]]]:
    """By both spellings of each field: its name or its oneof's, and the check of its value."""
    return {
        name: ((field.containing_oneof or field).name, _check_of(field))
        for field in message.fields
        for name in (field.name, field.json_name)
    }


def _check_of(field: Any) -> Callable[[Any, str], None]:
    inner = field.message_type
    if inner and inner.GetOptions().map_entry:
        return functools.partial(_check_map, _kind(inner.fields_by_name["value"]))
    is_object = inner and inner.name != "Duration"
    kind = None if is_object else _kind(field)

    def check_one(value: Any, path: str) -> None:
        if kind is None:
            _check_object(value, inner, path)
        elif not kind.fits(value):
            raise _mismatch(path, kind.wanted, value)

    def check_list(values: Any, path: str) -> None:
        if type(values) is not list:
            raise _mismatch(path, "a list", values)
        if kind is None or not all(map(kind.fits, values)):
            for i, value in enumerate(values):
                check_one(value, f"{path}[{i}]")

    return check_list if field.is_repeated else check_one


def _check_map(kind: _Kind, entries: Any, path: str) -> None:
    """Attributes and labels are text, so it turns a number or a truth among them into its text."""
    if type(entries) is not dict:
        raise _mismatch(path, 'a JSON object such as {"key": "value"}', entries)
    for key, value in list(entries.items()):
        if value is None:
            del entries[key]
        elif kind is _TEXT and isinstance(value, int | float):
            entries[key] = json.dumps(value)
        elif not kind.fits(value):
            raise _mismatch(f"{path}[{quoted(key)}]", kind.wanted, value)


def _kind(field: Any) -> _Kind:
    if enum := field.enum_type:
        return _Kind(
            " or ".join(value.name for value in enum.values[1:]),
            lambda v: v in enum.values_by_name if type(v) is str else _INT32.fits(v),
        )
    return _DURATION if field.message_type else _SCALARS[field.type]


def _is_number(value: Any) -> bool:
    if type(value) is str:
        return NUMBER_TEXT.fullmatch(value) is not None
    return type(value) in (float, int) and abs(value) <= sys.float_info.max


def _whole(lowest: int, highest: int) -> _Kind:
    def fits(value: Any) -> bool:
        if type(value) is not int:
            if not (_is_number(value) and float(value).is_integer()):
                return False
            value = int(value) if str(value).isdigit() else float(value)
        return bool(lowest <= value <= highest)

    return _Kind(f"a whole number from {lowest:,} to {highest:,}", fits)


def _is_base64(value: Any) -> bool:
    return type(value) is str and bool(_BASE64.fullmatch(value)) and not _is_cut_short(value)


def _is_cut_short(base64: str) -> bool:
    return (len(base64) - sum(map(base64.count, "=\r\n "))) % 4 == 1


def _mismatch(path: str, wanted: str, value: object) -> RefusalError:
    if isinstance(value, dict | list):
        given = "an object" if isinstance(value, dict) else "a list"
    else:
        given = quoted(value) if isinstance(value, str) else json.dumps(value)
    return invalid(path, f"must be {wanted}, not {given}")


_TEXT = _Kind("text in quotes", lambda v: type(v) is str and not _HALF_CHARACTER.search(v))
_DURATION = _Kind('seconds such as "90s"', lambda v: type(v) is str and _SECONDS.fullmatch(v))
_INT32 = _whole(-(2**31), 2**31 - 1)
_SCALARS = {
    FieldDescriptor.TYPE_BOOL: _Kind("true or false", lambda value: type(value) is bool),
    FieldDescriptor.TYPE_BYTES: _Kind("a file's bytes in base64", _is_base64),
    FieldDescriptor.TYPE_DOUBLE: _Kind('a number such as 1234.5, or "NaN"', _is_number),
    FieldDescriptor.TYPE_INT32: _INT32,
    FieldDescriptor.TYPE_INT64: _whole(-(2**63), 2**63 - 1),
    FieldDescriptor.TYPE_STRING: _TEXT,
    FieldDescriptor.TYPE_UINT64: _whole(0, 2**64 - 1),
}
