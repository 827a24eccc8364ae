"""The largest image that may be given."""

from bcemo_formats.errors import InvalidInputError

SOURCE_BYTES = 30_000_000
SOURCE_PIXELS = 64_000_000  # More than a phone's camera gives. Decoded, that takes 256 MB.


def check_bytes(content: bytes) -> None:
    if len(content) > SOURCE_BYTES:
        raise too_large(len(content), "bytes", SOURCE_BYTES)


def too_large(amount: int, what: str, most: int) -> InvalidInputError:
    return InvalidInputError(f"has {amount:,} {what}; the limit is {most:,}", "LIMIT_EXCEEDED")
