from functools import partial

import pytest

from bcemo_client import Limit, Problem, Settings, export, load_problem
from bcemo_formats.exports.columns import SolutionValues, ranking_columns
from bcemo_formats.exports.csv_lines import write_csv
from tests.external import external
from tests.support import KINDS, QUICK, ROOT, refusal_of, table

PROBLEMS = {kind: Problem(problem) for kind, problem in KINDS.items()}
PROBLEMS["mixed variables"] = load_problem(ROOT / "examples" / "footbridge.toml")


def pages(api, run_id):
    found = [api.ExportRanking(run_id=run_id)]
    while token := found[-1].next_page_token:
        found.append(api.ExportRanking(run_id=run_id, page_token=token))
    return [page.csv.encode() for page in found]


def exported(run, folder):
    """From the solutions as the client has them, which is how a workbook is made."""
    solutions = SolutionValues.of(run.population(), run.info)
    write_csv(path := folder / "out.csv", ranking_columns(solutions, run.info))
    return path.read_bytes()


def with_attributes(attributes):
    """A table that ranks in the order of its rows."""
    problem = table([[i, i] for i in range(len(attributes))])
    for row, named in zip(problem["table"]["rows"], attributes, strict=True):
        row["attributes"] = named
    return Problem(problem)


@pytest.mark.parametrize("kind", PROBLEMS)
def test_file_equals_the_clients_export_before_and_after_an_answer(api, client, tmp_path, kind):
    run = client.create_run(PROBLEMS[kind], Settings(**QUICK))
    assert pages(api, run.id) == [exported(run, tmp_path)]
    query = run.next_query()
    query.choose(query.solutions[0])
    name, value = next(iter(query.solutions[0].objectives.items()))
    run.update(limits={name: Limit(upper=value)})
    assert pages(api, run.id) == [exported(run, tmp_path)]


def test_run_without_solutions_gives_only_headings(api, client, tmp_path):
    run = client.create_run(Problem(external()))
    headings = "\ufeffrank,feasible,front,score,id\r\n".encode()
    assert pages(api, run.id) == [headings] == [exported(run, tmp_path)]


def test_headings_cover_attributes_that_only_later_pages_have(api, client, tmp_path):
    attributes = [{"z": "=1", "m": "a\nb"}] * 28_000 + [{"a": "late", "F1": "-2"}]
    run = client.create_run(with_attributes(attributes))
    found = pages(api, run.id)
    assert len(found) > 1
    assert found[0].split(b"\r\n")[0].endswith(b"f1 (objective),f2,m,z,F1 (attribute),a")
    assert found[-1].endswith(b",,,-2,late\r\n")
    assert b"".join(found) == exported(run, tmp_path)


def test_long_rows_reach_a_stock_client_and_a_change_ends_the_listing(api, client, tmp_path):
    run = client.create_run(with_attributes([{"note": '"é' * 5000}] * 450))
    found = pages(api, run.id)
    assert len(found) == 3
    assert b"".join(found) == exported(run, tmp_path)

    token = api.ExportRanking(run_id=run.id).next_page_token
    run.update(limits={"f1": Limit(upper=5)})
    for run_id, refusal in [
        (run.id, ("ABORTED", "RANKING_CHANGED")),
        (api.create(), ("INVALID_ARGUMENT", "INVALID_FIELD")),
    ]:
        assert refusal_of(partial(api.ExportRanking, run_id=run_id, page_token=token)) == refusal


def test_headings_too_long_for_a_reply_are_refused_but_can_be_exported(api, client, tmp_path):
    run = client.create_run(with_attributes([{f"{i:015000}": ""} for i in range(300)]))
    refusal = refusal_of(partial(api.ExportRanking, run_id=run.id))
    assert refusal == ("FAILED_PRECONDITION", "LINE_TOO_LONG")
    assert export(run, tmp_path / "long.csv")[0].read_bytes() == exported(run, tmp_path)
