import json
import shlex
import sys
from base64 import b64encode

import pytest
from matplotlib.figure import Figure

from bcemo_client import AccessError, Problem, Worker, connect
from bcemo_client.workers.programs import Program
from tests.results.images import image_file, opened
from tests.results.reading import Markup
from tests.support import Server

OBJECTIVES = [{"name": "mass", "direction": "min"}, {"name": "sag", "direction": "min"}]
BEAM = {
    "variables": [{"name": "depth", "integer": {"lower": 1, "upper": 200}}],
    "objectives": OBJECTIVES,
}
FEW = {"seed": 1, "population_size": 6, "max_evaluations": 12, "max_queries": 2}


def new_run(client, strategy="evolution"):
    return client.create_run(Problem({"external": BEAM, "settings": FEW | {"strategy": strategy}}))


@pytest.mark.parametrize("strategy", ["evolution", "surrogate"])
def test_each_design_shows_its_own_picture_everywhere(client, strategy, tmp_path):
    def simulate(design):
        depth = design["depth"]
        (path := tmp_path / "plot.png").write_bytes(image_file(size=(depth, 1)))
        return {"mass": depth, "sag": 1 / depth, "picture": path}

    run, shown = new_run(client, strategy), []
    run.use(Worker(simulate))
    for query in run.queries():
        shown += query.solutions
        query.choose(query.solutions[0])
    assert shown
    shown += [solution for answer in run.preferences() for solution in answer.solutions]
    for solution in (*shown, *run.population(), run.recommendation().solution):
        picture = run.picture(solution)
        width = picture and opened(picture.content).width
        assert width == (None if solution.estimated else solution.variables["depth"])
    best = b64encode(run.picture(run.best()).content).decode()
    assert ("src", f"data:image/png;base64,{best}") in Markup(run.report_file()).attributes
    assert not run.best().attributes


def test_figure_and_a_programs_file_become_pictures(client, tmp_path):
    run = new_run(client)
    (path := tmp_path / "plot.svg").write_text("<svg><text>stress</text></svg>")
    printed = json.dumps({"mass": 1, "sag": 2, "picture": str(path)})
    program = Program(shlex.join([sys.executable, "-c", f"print({printed!r})"]))
    first, *others = run.lease(100)
    drawn = {"mass": 2, "sag": 1, "picture": Figure(figsize=(1, 1))}
    run.report({first.id: program(first.variables)} | {other.id: drawn for other in others})
    kinds = {s.objectives["mass"]: run.picture(s).media_type for s in run.population()}
    assert kinds == {1: "image/svg+xml", 2: "image/png"}


def test_bad_picture_costs_no_result_and_says_why(client, api, caplog):
    run = new_run(client)
    local, raw = run.lease(3), run.lease(2)
    sources = "missing.png", b"not an image", "https://shop.example/a.png"
    run.report(
        {c.id: {"mass": 1, "sag": 2, "picture": s} for c, s in zip(local, sources, strict=True)}
    )
    pictures = {"link": "https://shop.example/a.png"}, {"data_url": "data:,nothing"}
    results = [
        {"candidate_id": candidate.id, "objectives": [1, 2], "picture": picture}
        for candidate, picture in zip(raw, pictures, strict=True)
    ]
    api.SubmitEvaluations(run_id=run.id, results=results)
    listed = api.ListEvaluations(run_id=run.id).evaluations[:5]
    assert [(e.objectives[:], e.picture_id) for e in listed] == [([1, 2], "")] * 5
    causes = (
        "cannot read missing.png",
        "not a PNG",
        "cannot link",
        "only the run's owner",
        "not a PNG",
    )
    assert all(c in e.attributes["picture"] for c, e in zip(causes, listed, strict=True))
    assert caplog.text.count("keeps no picture") == 3


def test_guest_sees_pictures_but_not_earlier_answers_and_a_worker_neither(tmp_path):
    with Server(tmp_path, BCEMO_TOKEN="t") as server, connect(server.address, token="t") as owner:
        earlier, image = new_run(owner), image_file()
        earlier.volunteer.observe([{"mass": 98765, "sag": 1}, {"mass": 1, "sag": 5}], 0)
        run = owner.create_run(
            Problem({"external": BEAM, "settings": FEW}), answers_from=earlier.id
        )
        run.report({c.id: {"mass": 1, "sag": 2, "picture": image} for c in run.lease(100)})
        with connect(server.address, token=run.create_token("decision_maker").secret) as guest:
            shared = guest.get_run(run.id)
            best = shared.best()
            assert shared.picture(best).content == image
            assert [b"98,765" in one.report_file() for one in (run, shared)] == [True, False]
        worker = connect(server.address, token=run.create_token("worker").secret)
        with worker, pytest.raises(AccessError):
            worker.get_run(run.id).picture(best)
