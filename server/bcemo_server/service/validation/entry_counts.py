"""Counts the entries of a large request's lists before it is parsed.

An empty entry takes two bytes on the wire and about seventy once parsed, so parsing first could
take gigabytes for a request that is then refused.
"""

import functools
from collections import Counter
from contextlib import suppress
from typing import Any

from google.protobuf.descriptor import Descriptor

from bcemo.v1.table_file_pb2 import TableChoices
from bcemo_formats.names import EXCLUDED_ROWS_LISTED
from bcemo_server.errors import RefusalError, invalid
from bcemo_server.service.validation import quotas

SMALL_REQUEST_BYTES = 1 << 20  # Too small to do harm, so the use cases' own checks suffice.
# For each list of messages or texts that a bulky request can hold: the most entries in one request.
MOST_ENTRIES = {
    "CreateRunRequest.starting_solutions": quotas.POPULATION,
    "CreateRunRequest.participants": quotas.PARTICIPANTS,
    "FormulaProblem.variables": quotas.VARIABLES,
    "FormulaProblem.definitions": quotas.DEFINITIONS,
    "FormulaProblem.objectives": quotas.OBJECTIVES,
    "FormulaProblem.constraints": quotas.CONSTRAINTS,
    "FormulaProblem.data": quotas.DEFINITIONS,
    "Variable.labels": quotas.VARIABLE_ELEMENTS,
    "Definition.labels": quotas.VARIABLE_ELEMENTS,
    "ExternalProblem.variables": quotas.VARIABLES,
    "ExternalProblem.objectives": quotas.OBJECTIVES,
    "ExternalProblem.constraints": quotas.CONSTRAINTS,
    "CategoricalDomain.choices": quotas.RUN_BYTES // 3,  # Each takes three bytes of a run or more.
    "TableProblem.objectives": quotas.OBJECTIVES,
    "Objective.grades": quotas.OBJECTIVES * quotas.GRADES,
    "TableProblem.rows": quotas.ROWS,
    "TableProblem.exclusions": quotas.EXCLUSIONS,
    "Exclusion.first_rows": quotas.EXCLUSIONS * EXCLUDED_ROWS_LISTED,
    **{
        f"TableChoices.{field.name}": quotas.CHOICE_ENTRIES
        for field in TableChoices.DESCRIPTOR.fields
        if field.is_repeated
    },
    "ColumnGrades.words": 100 * quotas.CHOICE_ENTRIES,
    "RowFilter.values": 100 * quotas.CHOICE_ENTRIES,
    "UpdateRowsRequest.add": quotas.ROWS,
    "UpdateRowsRequest.correct": quotas.ROWS,
    "UpdateRowsRequest.remove_ids": quotas.ROWS,
    "KnapsackProblem.items": quotas.VARIABLES,
    "ExplicitLandscape.objectives": quotas.OBJECTIVES,
    "LandscapeObjective.terms": quotas.TERMS,
    "EvaluateLandscapeRequest.solutions": quotas.PAGE_BYTES // 8,  # Each value takes eight.
    "SubmitEvaluationsRequest.results": quotas.POPULATION,
}
_VARINT, _LENGTH_DELIMITED = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}  # By wire type.


def check_binary(payload: bytes, request: Descriptor) -> None:
    """Raises ValueError or IndexError if the payload is malformed."""
    if len(payload) > SMALL_REQUEST_BYTES:
        _scan(payload, 0, len(payload), request, "", Counter())


def check_json(document: object, message: Descriptor) -> None:
    """For a request as `json.loads` gives it. The parser will name anything of the wrong type."""
    _walk(document, message, "", Counter())


def _scan(
    wire: bytes, at: int, end: int, message: Descriptor, path: str, counts: Counter[str]
) -> None:
    """https://protobuf.dev/programming-guides/encoding/ describes what this skips through."""
    fields = {field.number: (field, _name(field)) for field in _leading_to_lists(message)}
    while at < end:
        tag, at = _varint(wire, at)
        if (wire_type := tag & 7) == _LENGTH_DELIMITED:
            length, start = _varint(wire, at)
            at = start + length
            if known := fields.get(tag >> 3):
                field, name = known
                if field.is_repeated:
                    counts[name] += 1
                    if counts[name] > MOST_ENTRIES[name]:
                        raise _too_many(path + field.name, name)
                if field.message_type and _leading_to_lists(field.message_type):
                    _scan(wire, start, at, field.message_type, f"{path}{field.name}.", counts)
        elif wire_type == _VARINT:
            _, at = _varint(wire, at)
        elif wire_type in _FIXED_WIDTHS:
            at += _FIXED_WIDTHS[wire_type]
        else:
            raise ValueError("proto3 has no groups")


def _varint(wire: bytes, at: int) -> tuple[int, int]:
    """The number at that place, and the place after it."""
    if (byte := wire[at]) < 0x80:
        return byte, at + 1
    value = 0
    for place, byte in enumerate(wire[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("a varint has at most ten bytes")


def _walk(document: Any, message: Descriptor, path: str, counts: Counter[str]) -> None:
    for field in _leading_to_lists(message):
        for key in {field.name, field.json_name}:
            with suppress(TypeError, KeyError):
                entries = document[key] if field.is_repeated else [document[key]]
                if field.is_repeated:
                    counts[name := _name(field)] += len(entries)
                    if counts[name] > MOST_ENTRIES[name]:
                        raise _too_many(path + field.name, name)
                if field.message_type and _leading_to_lists(field.message_type):
                    for entry in entries:
                        _walk(entry, field.message_type, f"{path}{field.name}.", counts)


@functools.cache
def _leading_to_lists(message: Descriptor) -> tuple[Any, ...]:
    """Its fields that are counted, or that hold a counted one at any depth."""
    return tuple(
        field
        for field in message.fields
        if _name(field) in MOST_ENTRIES
        or (field.message_type and _leading_to_lists(field.message_type))
    )


def _name(field: Any) -> str:
    return f"{field.containing_type.name}.{field.name}"


def _too_many(field: str, name: str) -> RefusalError:
    return invalid(
        field, f"too many entries; the limit is {MOST_ENTRIES[name]:,}", "LIMIT_EXCEEDED"
    )
