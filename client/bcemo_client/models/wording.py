"""The server's English for a person. Its words may change, so programs should not parse them."""

from dataclasses import dataclass
from typing import Self

from bcemo.v1 import recommendation_pb2, run_pb2


@dataclass(frozen=True)
class RunWording:
    learning: str = ""
    questions: str = ""
    search: str = ""
    search_is_doubtful: bool = False
    obstacle: str = ""

    @classmethod
    def from_message(cls, message: run_pb2.RunWording) -> Self:
        return cls(
            message.learning,
            message.questions,
            message.search,
            message.search_is_doubtful,
            message.obstacle,
        )


@dataclass(frozen=True)
class RecommendationWording:
    source: str = ""
    reason: str = ""
    outlook: str = ""
    priorities: str = ""

    @classmethod
    def from_message(cls, message: recommendation_pb2.RecommendationWording) -> Self:
        return cls(message.source, message.reason, message.outlook, message.priorities)
