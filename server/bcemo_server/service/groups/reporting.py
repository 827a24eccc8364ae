"""GetReport in a group: all of it for the owner, and for a member nobody else's part."""

from dataclasses import replace

from bcemo.v1.run_service_pb2 import GetReportRequest, GetReportResponse
from bcemo_server.identities import Role
from bcemo_server.service.context import Call
from bcemo_server.service.groups.overview import Overview
from bcemo_server.service.groups.own_runs import OwnRuns
from bcemo_server.service.report.building import build_report, group_report, members_report
from bcemo_server.service.report.snapshot import People, Snapshot
from bcemo_server.service.use_cases.recommending import report_response, snapshot_of

_MOST_LISTED = 30  # People. Each costs a look at their own run, and a line in four tables.


def get_report(call: Call, request: GetReportRequest) -> GetReportResponse:
    assert call.grant.role is Role.OWNER  # A member's token always names that member.
    loaded = call.runs.load(request.run_id)
    people = _people(call, loaded.record.id, Overview(call.runs, loaded))
    report = group_report(Snapshot(call, loaded, lambda _: False, people))
    return report_response(call, request, report)


def get_members_report(call: Call, request: GetReportRequest) -> GetReportResponse:
    assert isinstance(call.runs, OwnRuns)
    own, runs = snapshot_of(call, request.run_id), call.runs.group
    if not own.record.may_see_group:
        return report_response(call, request, build_report(own))
    loaded = runs.load(request.run_id)
    group = Snapshot(replace(call, runs=runs), loaded, lambda _: False)
    loss = Overview(runs, loaded).losses().get(call.runs.member_id)
    return report_response(call, request, members_report(group, own, loss))


def _people(call: Call, run_id: str, overview: Overview) -> People:
    found, losses, store = overview.of_group(), overview.losses(), call.runs.groups
    members = store.listed(run_id, 0, _MOST_LISTED)
    if found.run.group.participant_count > _MOST_LISTED and losses:
        ids = sorted(losses, key=lambda name: -losses[name].mean)[:_MOST_LISTED]
        named = store.named(run_id, ids)
        members = [named[name] for name in ids if name in named]  # Unless removed just now.
    found.participants.extend(map(overview.participant, members))
    means = {name: loss.mean for name, loss in losses.items()}
    return People(found, means, overview.shares(), store.missing_names(run_id, _MOST_LISTED))
