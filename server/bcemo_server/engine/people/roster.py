"""A group as its run knows it: totals over all members, and the tastes of those who count."""

from typing import Self

from msgspec import Struct
from msgspec.structs import astuple

from bcemo_server.engine.people.consensus import Consensus
from bcemo_server.engine.people.voice import Voice
from bcemo_server.engine.settings import GroupRule
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions

_KEPT_MODELS = 2  # The surrogate strategy asks for one with its forecast, and one without.


class Turnout(Struct, frozen=True):
    """Sums over members, so that one member's change needs no look at the others."""

    members: int = 0
    answered: int = 0  # Those whose answers have shown a taste.
    finished: int = 0
    settled: int = 0
    answers: int = 0
    skips: int = 0
    progress: int = 0  # Of their learning, in thousandths, which add up without rounding error.

    def plus(self, other: Self, times: int = 1) -> Self:
        pairs = zip(astuple(self), astuple(other), strict=True)
        return type(self)(*(own + times * added for own, added in pairs))


class Roster(Struct, frozen=True):
    """Members change it without changing the run's revision, and so never conflict."""

    turnout: Turnout = Turnout()
    changes: int = 0  # Of any member.
    voice_changes: int = 0  # Of those, the ones to a taste or a weight.
    added_count: int = 0  # Members, including any who were removed since.
    update_time: int = 0


class Group(Struct, frozen=True, dict=True):
    roster: Roster
    voices: tuple[Voice, ...] = ()  # In the order in which their members were added.

    def consensus(
        self, rule: GroupRule, known: Population | Solutions, feasibility: Feasibility
    ) -> Consensus | None:
        """The value model, on the scale of the front of `known`. None while nobody counts.

        It is kept, since a search asks for it in every generation.
        """
        models: list[Consensus] = vars(self).setdefault("models", [])
        for model in models:
            if model.rule is rule and model.known is known and model.feasibility is feasibility:
                return model
        if not (len(known) and any(voice.weight for voice in self.voices)):
            return None
        models[:] = [Consensus(self.voices, rule, known, feasibility), *models][:_KEPT_MODELS]
        return models[0]
