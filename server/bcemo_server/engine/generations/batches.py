"""A generation of an external run, in two halves: offering designs, and taking in results."""

from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine import schedule
from bcemo_server.engine.generations import local, starting
from bcemo_server.engine.population import archive
from bcemo_server.engine.state import Proposal, RunState
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.population import Solutions


def offer(state: RunState, designs: Floats, recalled: Solutions) -> RunState:
    """The run with `designs` on offer. `recalled` children have results from earlier batches."""
    designs = designs[: state.evaluations_left()]
    state = _with_children(state, recalled.finite())
    if not len(designs):
        return local.absorb(state, 0, recalled.head(0))
    progress = state.progress
    return replace(state, proposal=Proposal(designs)).with_progress(
        revision=progress.revision + 1, proposed_count=progress.proposed_count + len(designs)
    )


def complete(state: RunState, schema: ProblemSchema, batch: Solutions, failure: str) -> RunState:
    """The run after its open `batch`, in which a failed design has NaN for its values."""
    children, progress = batch.finite(), state.progress
    if progress.early_count:
        children = children.other_than(state.population.solutions)
    state = _counted(state, batch, failure).with_progress(early_count=0, early_failure_count=0)
    if progress.is_populated and (len(children) or len(state.population)):
        # A small population drops good solutions, so these costly ones go to the archive too.
        state = archive.remembering(state, children)
        return local.absorb(_with_children(state, children), 0, children.head(0))
    state = starting.populated(state, schema, children).with_progress(
        # Random designs are drawn by generation, so a second try must not repeat the first.
        generation=progress.generation + progress.is_populated,
    )
    # If every design failed, the simulator is most likely at fault, so no more budget is spent.
    return schedule.next_revision(
        state if len(state.population) else schedule.finished_without_solutions(state)
    )


def take_early(state: RunState, schema: ProblemSchema, part: Solutions, failure: str) -> RunState:
    """The run with the results that its batch has so far. The batch itself stays as it is."""
    if len(part) <= state.progress.early_count:
        return state
    children = part.finite().other_than(state.population.solutions)
    state = _counted(state, part, failure)
    if not len(children):
        return state
    if state.progress.is_populated and len(state.population):
        return _with_children(archive.remembering(state, children), children)
    return starting.populated(state, schema, children)


def _counted(state: RunState, results: Solutions, failure: str) -> RunState:
    """`results` are all that the batch has, including any that were counted early."""
    progress, failure_count = state.progress, len(results) - len(results.finite())
    return state.with_progress(
        evaluation_count=progress.evaluation_count + len(results) - progress.early_count,
        failure_count=progress.failure_count + failure_count - progress.early_failure_count,
        early_count=len(results),
        early_failure_count=failure_count,
        latest_failure=failure or progress.latest_failure,
    )


def _with_children(state: RunState, children: Solutions) -> RunState:
    return replace(state, population=local.with_children(state, children))
