"""GetRecommendation, GetReport and ScoreOptions."""

from itertools import zip_longest

import numpy as np
from msgspec.structs import replace

from bcemo.v1 import recommendation_pb2 as pb
from bcemo.v1.report_pb2 import Report
from bcemo.v1.run_service_pb2 import (
    GetRecommendationRequest,
    GetRecommendationResponse,
    GetReportRequest,
    GetReportResponse,
    OptionScore,
    ScoreOptionsRequest,
    ScoreOptionsResponse,
)
from bcemo_server.arrays import Floats
from bcemo_server.engine.people.log import preferences
from bcemo_server.engine.results import findings
from bcemo_server.engine.results.learning import prior_model
from bcemo_server.engine.results.queries import front_bounds
from bcemo_server.engine.results.recommendation import Insight, Rate, advice
from bcemo_server.engine.results.summary import summarise
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.context import Call
from bcemo_server.service.messages import paging, replies
from bcemo_server.service.messages.answers import read_options
from bcemo_server.service.report.building import build_report
from bcemo_server.service.report.files import report_file
from bcemo_server.service.report.snapshot import Snapshot
from bcemo_server.service.simulators.attributes import attributed
from bcemo_server.service.simulators.pictures import pictured
from bcemo_server.service.use_cases.inheriting import is_visible
from bcemo_server.service.validation import quotas
from bcemo_server.service.wording.rates import rate_wording
from bcemo_server.service.wording.recommendations import recommendation_wording


def get_recommendation(call: Call, request: GetRecommendationRequest) -> GetRecommendationResponse:
    loaded = call.runs.load(request.run_id)
    state, record = loaded.state, loaded.record
    if record.summary.queries_left is None:  # An earlier version stored less.
        record = replace(record, summary=summarise(state))
    response = GetRecommendationResponse(run=replies.run_message(record))
    if state.population.feasible_count:
        standings = call.runs.standings(record, loaded)
        advised = advice(
            state, person := call.participant(state), standings, record.schema.objectives
        )
        insight = advised.insight
        rows = insight.rows if insight else standings.rows(0, 1).tolist()
        page = standings.page(np.array([*rows, *advised.shortlist]), call.runs.problem(record))
        solutions = replies.ranked_solutions(attributed(call, record, page), record.schema)
        solutions = pictured(call.runs, record, solutions)
        best, *others = fitting = paging.fitting(solutions, quotas.SOLUTIONS_BYTES)
        response.recommendation.solution.CopyFrom(best)
        response.recommendation.basis = pb.Basis.Value(f"BASIS_{advised.basis.name}")
        for solution, chance in zip(fitting[len(rows) :], advised.shortlist.values(), strict=False):
            response.recommendation.shortlist.add(solution=solution, chance=chance)
        ranges = Criteria(record.schema).without_gaps(advised.ranges)
        for first, last in (ranges + 0.0).T.tolist():
            response.recommendation.ranges.add(best=first, worst=last)
        if insight:
            chances = insight.chances
            runners_up = [
                pb.RunnerUp(solution=solution, chance=chance)
                for solution, chance in zip(others, chances[1:], strict=False)
            ]
            response.recommendation.MergeFrom(
                pb.Recommendation(chance=chances[0], runners_up=runners_up)
            )
            visible = {p.id for p in preferences(person.log) if is_visible(p, call.grant)}
            response.recommendation.MergeFrom(_findings(insight, ranges, visible, record.schema))
        for rate in response.recommendation.exchange_rates:
            rate.wording.extend(rate_wording(rate, response.run))
        wording = recommendation_wording(response.recommendation, response.run)
        response.recommendation.wording.CopyFrom(wording)
    return response


def get_report(call: Call, request: GetReportRequest) -> GetReportResponse:
    return report_response(call, request, build_report(snapshot_of(call, request.run_id)))


def snapshot_of(call: Call, run_id: str) -> Snapshot:
    return Snapshot(call, call.runs.load(run_id), lambda answer: is_visible(answer, call.grant))


def report_response(call: Call, request: GetReportRequest, report: Report) -> GetReportResponse:
    if not request.format:
        return GetReportResponse(report=report)
    file = report_file(report, request.format, request.run_id, call.runs.store.pictures)
    return GetReportResponse(file=file)


def score_options(call: Call, request: ScoreOptionsRequest) -> ScoreOptionsResponse:
    loaded = call.runs.load(request.run_id)
    state, criteria = loaded.state, Criteria(loaded.record.schema)
    options = read_options(request.options, criteria, quotas.SCORED_OPTIONS)
    costs = criteria.costs(np.array(options))
    model = state.value_model or prior_model(state, costs)
    if model is None:
        return ScoreOptionsResponse(scores=[OptionScore()] * len(options))
    chances = model.choice_chances(costs, front_bounds(state, costs))
    pairs = zip_longest(model.values(costs).tolist(), [] if chances is None else chances.tolist())
    return ScoreOptionsResponse(scores=(OptionScore(value=v, chance=c) for v, c in pairs))


def _findings(
    insight: Insight, ranges: Floats, visible_ids: set[str], schema: ProblemSchema
) -> pb.Recommendation:
    names = [objective.name for objective in schema.objectives]
    return pb.Recommendation(
        expected_loss=insight.expected_loss,
        importances=insight.importances,
        importance_order=(names[i] for i in findings.importance_order(insight.importances)),
        leading_objectives=(names[i] for i in findings.leading_objectives(insight.importances)),
        exchange_rates=(_rate(rate, insight, ranges, schema) for rate in insight.rates),
        suspected_slips=(
            pb.SuspectedSlip(preference_id=preference_id, chance=chance)
            for preference_id, chance in insight.slips.items()
            if preference_id in visible_ids
        ),
    )


def _rate(rate: Rate, insight: Insight, ranges: Floats, schema: ProblemSchema) -> pb.ExchangeRate:
    objective = schema.objectives[rate.objective]
    message = pb.ExchangeRate(
        objective=objective.name,
        in_terms_of=schema.objectives[insight.numeraire].name,
        amount=rate.amount,
        lower=rate.likely and rate.likely[0],
        upper=rate.likely and rate.likely[1],
        step=findings.round_step(*Criteria(schema).costs(ranges)[:, rate.objective].tolist()),
        informative=findings.is_informative(rate.likely),
    )
    if rate.grade is not None:
        message.worse_grade, message.better_grade = objective.grades[rate.grade - 1 :][:2]
        message.step = 1
    return message
