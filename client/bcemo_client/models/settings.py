"""A run's settings. None leaves the choice to the problem file, and then to the server."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, Self

from bcemo.v1 import settings_pb2
from bcemo_formats.documents import read_document, short_name

Kernel = Literal["linear", "polynomial", "gaussian"]
GroupRule = Literal["average", "fairest"]
Strategy = Literal["evolution", "surrogate"]


@dataclass(frozen=True, kw_only=True)
class Bayesian:
    target_loss: float | None = None


@dataclass(frozen=True, kw_only=True)
class SvmRank:
    c: float | None = None
    kernels: Sequence[Kernel] | None = None
    folds: int | None = None
    target_accuracy: float | None = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int | None = None
    population_size: int | None = None
    initial_generations: int | None = None
    generations_per_query: int | None = None
    final_generations: int | None = None
    max_queries: int | None = None
    query_size: int | None = None
    max_evaluations: int | None = None
    adaptive_effort: bool | None = None
    shortlist_size: int | None = None
    pause_after_failures: int | None = None
    strategy: Strategy | None = None
    group_rule: GroupRule | None = None
    open_to_join: bool | None = None
    max_participants: int | None = None
    show_group_result: bool | None = None
    bayesian: Bayesian | None = None
    svm_rank: SvmRank | None = None

    @classmethod
    def from_message(cls, message: settings_pb2.Settings) -> Self:
        given = _given(message, cls)
        if "strategy" in given:
            given["strategy"] = short_name(settings_pb2.Strategy, message.strategy)
        if "group_rule" in given:
            given["group_rule"] = short_name(settings_pb2.GroupRule, message.group_rule)
        if "bayesian" in given:
            given["bayesian"] = Bayesian(**_given(message.bayesian, Bayesian))
        if "svm_rank" in given:
            svm_rank = _given(message.svm_rank, SvmRank)
            if kernels := svm_rank.get("kernels"):
                svm_rank["kernels"] = tuple(short_name(settings_pb2.Kernel, k) for k in kernels)
            given["svm_rank"] = SvmRank(**svm_rank)
        return cls(**given)

    def over(self, base: settings_pb2.Settings) -> settings_pb2.Settings:
        """A copy of `base` in which the settings that are set here override its own."""
        merged = settings_pb2.Settings()
        merged.CopyFrom(base)
        if self.svm_rank and self.svm_rank.kernels:
            merged.svm_rank.ClearField("kernels")  # Merging would append.
        merged.MergeFrom(read_document(asdict(self), settings_pb2.Settings(), "settings"))
        return merged


def _given(message: Any, view: type) -> dict[str, Any]:
    """The fields that are set in `message` and that the dataclass `view` also has."""
    known = {field.name for field in fields(view)}
    return {field.name: value for field, value in message.ListFields() if field.name in known}
