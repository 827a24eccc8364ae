"""One person's part in a run."""

import functools
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine.people.log import (
    Entry,
    Log,
    Preference,
    Query,
    Withdrawal,
    corrected_rows,
    feedback,
    in_force,
    preferences,
)
from bcemo_server.engine.people.statements import Statements, statements
from bcemo_server.preferences.answers import Feedback
from bcemo_server.preferences.kinds import StoredLearner
from bcemo_server.preferences.learner import Randomness
from bcemo_server.search.population import Solutions


class QueryCounts(Struct, frozen=True):
    opened: int = 0
    spent: int = 0  # Of `max_queries`.
    # Of those spent, the ones never asked because the limits or the budget of evaluations left
    # nothing to compare. New limits refund them, and so does a much larger budget.
    unasked: int = 0
    # The person raised `max_queries` after the queries had ended, so the learner may not end them.
    wants_all: bool = False
    owed: int = 0  # Of the further queries that the person asked for by number, those still due.
    is_capped: bool = False  # Whether the queries end after those.
    has_nothing_to_ask: bool = False  # Whether the latest query that was due went unasked.

    def wants_more(self) -> bool:
        return self.wants_all or self.owed > 0


class Participant(Struct, frozen=True, dict=True):
    id: str
    learner: StoredLearner
    counts: QueryCounts = QueryCounts()
    query: Query | None = None  # The open one.
    log: Log = ()

    @functools.cached_property
    def statements(self) -> Statements:
        return statements(in_force(self.log), corrected_rows(self.log))

    @functools.cached_property
    def is_inconsistent(self) -> bool:
        return self.learner.is_inconsistent(self.history())

    def history(self) -> list[Feedback]:
        return list(map(self.statements.applied_to, in_force(self.log), feedback(self.log)))

    def solutions_seen(self) -> list[Solutions]:
        """Those of the run that were in each of their queries and answers."""
        return ([self.query.solutions] if self.query else []) + [
            entry.solutions
            for entry in self.log
            if isinstance(entry, Withdrawal)
            or (isinstance(entry, Preference) and entry.is_about_own_solutions())
        ]

    def next_preference_id(self) -> str:
        return f"p{len(preferences(self.log)) + 1}"

    def with_counts(self, **changes: object) -> Self:
        return replace(self, counts=replace(self.counts, **changes))

    def with_unasked_refunded(self) -> Self:
        spent = self.counts.spent - self.counts.unasked
        return self.with_counts(spent=spent, unasked=0, is_capped=False, has_nothing_to_ask=False)

    def with_only_answers_spent(self) -> Self:
        """Refunds every query that went unasked, for whatever reason."""
        answered = sum(bool(preference.query_id) for preference in in_force(self.log))
        return self.with_counts(spent=answered, unasked=0)

    def having_spent(self, count: int) -> Self:
        """A negative `count` is a refund."""
        counts = self.counts
        owed = max(counts.owed - count, 0) if counts.owed or counts.is_capped else 0
        return self.with_counts(spent=counts.spent + count, owed=owed)

    def logged(self, entry: Entry) -> Self:
        return replace(self, log=(*self.log, entry))

    def asked(self, solutions: Solutions, front_bounds: Floats) -> Self:
        """With a new open query, in place of any other."""
        number = self.counts.opened + 1
        query = Query(f"q{number}", solutions, front_bounds)
        person = replace(self.without_query(), query=query)
        return person.with_counts(opened=number, has_nothing_to_ask=False)

    def without_query(self) -> Self:
        """With any open query withdrawn."""
        if self.query is None:
            return self
        return replace(self, query=None).logged(Withdrawal(self.query.solutions))

    def having_said(self, preference: Preference, randomness: Randomness) -> Self:
        logged = self.logged(preference)
        before, after = self.statements, logged.statements
        if before.replaced_ids != after.replaced_ids or before.firm_ids != after.firm_ids - {
            preference.id
        }:  # What was learned from an earlier statement no longer holds.
            return logged.relearned(randomness)
        return replace(logged, learner=self.learner.updated(logged.history(), randomness))

    def relearned(self, randomness: Randomness) -> Self:
        """With a learner that has seen just the answers in force."""
        return replace(self, learner=self.learner.rebuilt(self.history(), randomness))
