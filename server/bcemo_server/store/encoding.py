"""Plain data to bytes and back: a format byte, then MessagePack.

A struct is a map from its field names, so those names are part of the stored format. A field may
be added if it has a default; any other change needs a migration. An array is [type, shape, bytes],
little-endian. Decoding checks every value against the expected type and never runs code.
"""

import functools
from typing import Any

import msgspec
import numpy as np

_FORMAT = b"\x01"
_ARRAY_TYPES = {"f": "<f8", "i": "<i8", "u": "<u2"}


def encode(value: object) -> bytes:
    return _FORMAT + _ENCODER.encode(value)


def decode(content: bytes, expected: Any) -> Any:
    if content[:1] != _FORMAT:
        raise ValueError(f"unknown stored format {content[:1]!r}")
    return _decoder(expected).decode(memoryview(content)[1:])


def _encode_array(array: Any) -> object:
    if isinstance(array, np.generic):  # A comparison or a sum gives these in place of Python's own.
        return array.item()
    kind = array.dtype.kind
    return kind, array.shape, array.astype(_ARRAY_TYPES[kind], casting="safe", copy=False).tobytes()


def _decode_array(_: type, encoded: Any) -> object:
    kind, shape, content = encoded
    return np.frombuffer(content, _ARRAY_TYPES[kind]).reshape(shape)  # Read-only, as state must be.


@functools.cache
def _decoder(expected: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(expected, dec_hook=_decode_array)


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_encode_array)
