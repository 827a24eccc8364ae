"""How to read an uploaded table: from its message to the reader's options."""

from typing import Any

from bcemo.v1 import table_file_pb2 as pb
from bcemo_formats.spreadsheets.contract import Condition, TableOptions
from bcemo_formats.spreadsheets.options import read_options
from bcemo_server.errors import over_quota
from bcemo_server.service.validation import checks, quotas


def read_choices(message: pb.TableChoices) -> TableOptions:
    """Raises TableError too."""
    if (size := message.ByteSize()) > quotas.CHOICES_BYTES:
        raise over_quota("choices", "bytes", size, quotas.CHOICES_BYTES)
    given: dict[str, Any] = {}
    for field, value in message.ListFields():
        if field.is_repeated:
            checks.count(f"choices.{field.name}", value, quotas.CHOICE_ENTRIES)
        given[field.name] = value
    given["grades"] = [(entry.column, entry.words) for entry in message.grades]
    given["target"] = [(entry.column, entry.value) for entry in message.target]
    given["where"] = [Condition(f.column, f.operator, list(f.values)) for f in message.where]
    return read_options(given)
