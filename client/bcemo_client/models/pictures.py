"""A solution's picture."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Picture:
    """Either an image of that media type, or the `link` that the run's owner gave in its place."""

    content: bytes = field(repr=False)
    media_type: str
    link: str
