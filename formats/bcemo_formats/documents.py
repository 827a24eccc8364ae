"""Converts plain data, such as a parsed TOML or JSON file, into protobuf messages.

Keys may be in any letter case, with spaces, dashes or underscores, and an enum may go by its short
name. Anything unknown is an error that gives its path, since a misspelt key must never be ignored.
"""

import base64
import json
import math
import numbers
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import hint, plain

Target = TypeVar("Target", bound=Message)

_ENUM_SYNONYMS = {
    "min": "minimize",
    "minimise": "minimize",
    "max": "maximize",
    "maximise": "maximize",
}
_MOST_KEYS_LISTED = 10  # In an error about a missing value.
_QUOTED_LENGTH = 60  # How much of a value an error quotes.
# Protobuf's JSON writes 64-bit integers, NaN and infinities as strings.
NUMBER_TEXT = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|NaN|-?Infinity")


def read_document(document: object, message: Target, path: str = "") -> Target:
    """Fills `message` from `document` and returns it. None is the same as absent."""
    if not isinstance(document, Mapping):
        raise invalid(path, f"must be a table of keys and values, not {_described(document)}")
    message.SetInParent()
    fields = _fields_by_key(message.DESCRIPTOR)
    given: dict[str, str] = {}  # The key that has set each field or oneof.
    for key, value in document.items():
        if (field := fields.get(key) or fields.get(plain(str(key)))) is None:
            raise invalid(path, f"unknown key {_described(key)}{_advice(str(key), message)}")
        if value is not None:
            slot = field.containing_oneof.name if field.containing_oneof else field.name
            if slot in given:
                raise invalid(
                    path, f"has both {_described(given[slot])} and {_described(key)}; keep one"
                )
            given[slot] = key
            _fill(message, field, value, f"{path}.{field.name}" if path else field.name)
    return message


def place_of(key: str, descriptor: Any) -> Any:
    """The one field of this message that has a field `key`, for a key that is a level too high."""
    inner = (f for f in descriptor.fields if f.message_type and f.has_presence)
    parents = [field for field in inner if plain(key) in _fields_by_key(field.message_type)]
    return parents[0] if len(parents) == 1 else None


def parse_json(text: str, **options: Any) -> Any:
    """Raises ValueError, also for a key that is repeated."""
    return json.loads(text, object_pairs_hook=_without_repeats, **options)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    document = dict(pairs)
    if len(document) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'the key "{key}" appears twice in one object')
    return document


def in_order(
    values: Mapping[str, Any],
    names: Sequence[str],
    path: str,
    allows_others: bool = False,
    optional: Container[str] = (),
) -> list[Any]:
    """The values in the order of `names`, with keys matched as loosely as in a problem file.

    An `optional` name that has no value gives None.
    """
    keys = {plain(str(key)): key for key in values.keys() - set(names)}
    found = [name if name in values else keys.get(plain(name)) for name in names]
    others = sorted(map(str, values.keys() - found))
    if others and not allows_others:
        raise InvalidInputError(f'{path}: unknown name "{others[0]}"{hint(others[0], names)}')
    pairs = zip(names, found, strict=True)
    if lacking := [name for name, key in pairs if key is None and name not in optional]:
        instead = f"; it has {', '.join(others[:_MOST_KEYS_LISTED])}" if others else ""
        raise InvalidInputError(f'{path}: has no value for "{lacking[0]}"{instead}')
    return [None if key is None else values[key] for key in found]


def key_for(document: Mapping[str, Any], name: str) -> str:
    """The key that spells `name` in `document`, or `name` itself if none does."""
    if name in document:
        return name
    return next((key for key in document if plain(str(key)) == plain(name)), name)


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def as_list(value: Any) -> Any:
    """Any iterable, NumPy array, Series or DataFrame as a list, and a NumPy scalar as Python's."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if is_list(value) else value


def short_name(enum: Any, number: int) -> str:
    """An enum value's name without its prefix, such as "ready" for RUN_STATE_READY."""
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    return str(enum.Name(number).removeprefix(prefix).lower())


@cache
def _fields_by_key(descriptor: Any) -> dict[str, Any]:
    """Fields by normalised name, and by their usual spellings to skip the slow `plain`."""
    return {key: f for f in descriptor.fields for key in (plain(f.name), f.name, f.json_name)}


def _advice(key: str, message: Message) -> str:
    if parent := place_of(key, message.DESCRIPTOR):
        return f'; it belongs inside "{parent.name}"'
    return hint(key, [field.name for field in message.DESCRIPTOR.fields])


def _fill(message: Message, field: Any, value: Any, path: str) -> None:
    target = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        if not isinstance(value, Mapping):
            raise invalid(path, f"must be a table of keys and values, not {_described(value)}")
        given = {str(key): item for key, item in value.items() if item is not None}
        if field.name == "labels":  # A row's attributes, which are only shown, may be anything.
            given = {key: _label(item, f"{path}.{key}") for key, item in given.items()}
        target.update({key: str(item) for key, item in given.items()})
    elif hasattr(target, "append"):  # It is repeated. Protobuf 5 has no `field.is_repeated`.
        if not is_list(value):
            raise invalid(path, f"must be a list, not {_described(value)}")
        for i, item in enumerate(value):
            if field.message_type:
                read_document(item, target.add(), f"{path}[{i}]")
            else:
                _set(target.append, _scalar(field, item, f"{path}[{i}]"), f"{path}[{i}]")
    elif field.message_type:
        read_document(value, target, path)
    else:
        _set(partial(setattr, message, field.name), _scalar(field, value, path), path)


def _label(value: object, path: str) -> object:
    if isinstance(value, Mapping) or is_list(value):
        raise invalid(path, f"must be text or a number, not {_described(value)}")
    return str(value).lower() if isinstance(value, bool) else value  # As TOML and JSON spell it.


def _set(store: Callable[[Any], None], scalar: object, path: str) -> None:
    try:
        store(scalar)
    except ValueError:
        raise invalid(path, f"{_described(scalar)} is out of range") from None


def _scalar(field: Any, value: Any, path: str) -> Any:
    if field.enum_type:
        return _enum_number(field.enum_type, value, path)
    if field.type == FieldDescriptor.TYPE_STRING:
        if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
            raise invalid(path, f"must be text in quotes, not {_described(value)}")
        return str(value)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return _bytes(value, path)
    if field.type == FieldDescriptor.TYPE_BOOL:
        if not isinstance(value, bool):
            raise invalid(path, f"must be true or false, not {_described(value)}")
        return value
    return read_number(value, field.type != FieldDescriptor.TYPE_DOUBLE, path)


def _bytes(value: Any, path: str) -> bytes:
    """Protobuf's JSON writes them in base64."""
    try:
        return value if isinstance(value, bytes) else base64.b64decode(value, validate=True)
    except (TypeError, ValueError):
        raise invalid(path, f"must be bytes, or base64, not {_described(value)}") from None


def read_number(value: Any, whole: bool, path: str) -> float | int:
    if type(value) is float and not whole:
        return value
    if value is None and not whole:
        return math.nan  # JSON has no NaN, so null marks a missing cell.
    try:
        if isinstance(value, str) and NUMBER_TEXT.fullmatch(text := value.strip()):
            value = int(text) if text.lstrip("+-").isdigit() else float(text)
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise invalid(path, f"must be a number such as 1234.5, not {_described(value)}")
        if whole and not float(value).is_integer():
            raise invalid(path, f"must be a whole number, not {_described(value)}")
        return int(value) if whole else float(value)  # type: ignore[call-overload]
    except OverflowError:
        raise invalid(path, "is too large") from None


def _enum_number(enum: Any, value: object, path: str) -> int:
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    numbers_by_name = {v.name.removeprefix(prefix).lower(): v.number for v in enum.values[1:]}
    name = plain(str(value)).removeprefix(plain(prefix))
    name = _ENUM_SYNONYMS.get(name, name)
    for known, number in numbers_by_name.items():
        if plain(known) == name:
            return int(number)
    raise invalid(path, f"must be one of {', '.join(numbers_by_name)}, not {_described(value)}")


def _described(value: object) -> str:
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "a table"
    return f'"{value[:_QUOTED_LENGTH]}"' if isinstance(value, str) else str(value)[:_QUOTED_LENGTH]


def invalid(path: str, message: str) -> InvalidInputError:
    return InvalidInputError(f"{path}: {message}" if path else message, "INVALID_FIELD", path)
