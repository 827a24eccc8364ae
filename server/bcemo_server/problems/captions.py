"""How solutions are named to clients."""

import hashlib
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from bcemo_server.arrays import Floats, row_keys

# A packed `Caption` for each design, or none at all if the designs alone give their captions.
# Kept packed, the captions of a large table load ten times faster.
PackedCaptions = tuple[bytes, ...]


class Caption(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Stored by position, so add a field only at the end."""

    id: str
    label: str = ""
    attributes: Mapping[str, str] = {}
    row_number: int = 0
    definitions: tuple[float, ...] = ()  # The values of those that are shown.
    inactive_variables: tuple[int, ...] = ()
    picture_id: str = ""


packed = msgspec.msgpack.Encoder().encode
unpacked = msgspec.msgpack.Decoder(Caption).decode


def captions(designs: Floats, packed_captions: PackedCaptions) -> list[Caption]:
    return list(
        map(unpacked, packed_captions) if packed_captions else map(Caption, design_ids(designs))
    )


def design_ids(designs: Floats) -> list[str]:
    # An id made from the design stays the same if the search loses it and finds it again.
    # The letter keeps a spreadsheet from reading it as a number.
    return ["s" + hashlib.blake2b(key, digest_size=8).hexdigest() for key in row_keys(designs)]
