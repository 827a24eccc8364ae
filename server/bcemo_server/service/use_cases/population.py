"""GetPopulation, ExportRanking and GetPicture."""

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine.results.standings import FIRST_PAGE, Page
from bcemo_server.engine.results.twins import without_twins
from bcemo_server.errors import Code, RefusalError, quoted
from bcemo_server.service.context import Call
from bcemo_server.service.messages import paging, ranking_csv, replies
from bcemo_server.service.messages.pictures import picture_message
from bcemo_server.service.repository import checked_run_id
from bcemo_server.service.simulators.attributes import attributed
from bcemo_server.service.simulators.pictures import pictured
from bcemo_server.service.validation import checks, quotas


def get_population(call: Call, request: pb.GetPopulationRequest) -> pb.GetPopulationResponse:
    size = paging.page_size(
        request.page_size,
        FIRST_PAGE,
        most=FIRST_PAGE if request.without_twins else quotas.POPULATION,
    )
    record, first = call.runs.first_page(request.run_id)
    revision = record.revision
    start = _page_start(request.page_token, record.id, revision) if request.page_token else 0
    if first.is_current() and min(start + size, first.population_size) <= len(first):
        page = first.part(start, start + size)
    else:
        standings = call.runs.standings(record)
        page = standings.page(standings.rows(start, start + size), call.runs.problem(record))
    ranked = replies.ranked_solutions(attributed(call, record, page), record.schema)
    ranked = pictured(call.runs, record, ranked)
    solutions = paging.fitting(ranked, quotas.SOLUTIONS_BYTES)  # Leaves room for the run.
    end = start + len(solutions)
    token = paging.token((record.id, revision, end)) if end < first.population_size else ""
    if request.without_twins and record.schema.variables and solutions:
        shown = page.solutions.raw_objectives[: len(solutions)]
        places = without_twins(call.runs.load(record.id).state, shown, page.feasible_count)
        solutions = [solutions[place] for place in places]
    return pb.GetPopulationResponse(
        solutions=solutions,
        next_page_token=token,
        revision=revision,
        participant_id=record.member.id if record.member else "",
        twin_count=end - start - len(solutions),
    )


def export_ranking(call: Call, request: pb.ExportRankingRequest) -> pb.ExportRankingResponse:
    record, _ = call.runs.first_page(request.run_id)
    revision = record.revision
    start = _page_start(request.page_token, record.id, revision) if request.page_token else 0
    standings = call.runs.standings(record)
    problem = call.runs.problem(record)

    def part(first: int, end: int) -> Page:
        return attributed(call, record, standings.page(standings.rows(first, end), problem))

    lines, has_more = ranking_csv.page(record, part, start)
    token = paging.token((record.id, revision, start + len(lines))) if has_more else ""
    return pb.ExportRankingResponse(csv=b"".join(lines).decode(), next_page_token=token)


def get_picture(call: Call, request: pb.GetPictureRequest) -> pb.GetPictureResponse:
    call.runs.store.owner(checked_run_id(request.run_id))  # Refuses it if the run has gone.
    picture_id = checks.text("picture_id", request.picture_id, required=True)
    if (picture := call.runs.store.pictures.find(request.run_id, picture_id)) is None:
        message = f"the run has no picture {quoted(picture_id)}"
        raise RefusalError(Code.NOT_FOUND, "PICTURE_NOT_FOUND", message, "picture_id")
    return picture_message(picture)


def _page_start(page_token: str, run_id: str, revision: int) -> int:
    token_run_id, token_revision, start = paging.position(
        page_token, tuple[str, paging.Count, paging.Count]
    )
    if token_run_id != run_id:
        raise paging.foreign_token()
    if token_revision != revision:
        message = "the ranking has changed since the previous page; start again from the first"
        raise RefusalError(Code.ABORTED, "RANKING_CHANGED", message)
    return int(start)
