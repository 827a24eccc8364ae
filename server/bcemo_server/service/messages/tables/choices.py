"""How to read an uploaded table: from its message to the reader's options."""

from bcemo.v1 import table_file_pb2 as pb
from bcemo_formats.spreadsheets.choices import keywords
from bcemo_formats.spreadsheets.contract import TableOptions
from bcemo_formats.spreadsheets.options import read_options
from bcemo_server.errors import over_quota
from bcemo_server.service.validation import checks, quotas


def read_choices(message: pb.TableChoices) -> TableOptions:
    """Raises TableError too."""
    return read_options(keywords(checked_choices(message)))


def checked_choices(message: pb.TableChoices) -> pb.TableChoices:
    if (size := message.ByteSize()) > quotas.CHOICES_BYTES:
        raise over_quota("choices", "bytes", size, quotas.CHOICES_BYTES)
    for field, value in message.ListFields():
        if field.is_repeated:
            checks.count(f"choices.{field.name}", value, quotas.CHOICE_ENTRIES)
    return message
