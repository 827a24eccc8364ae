import io
from base64 import b64encode
from xml.etree import ElementTree

import pytest
import sqlalchemy as sa
from matplotlib.figure import Figure

from bcemo_client import InvalidInputError, Problem, load_problem
from bcemo_formats.pictures.preparing import prepare
from bcemo_server.errors import RefusalError
from bcemo_server.service.messages.pictures import read_row_pictures
from bcemo_server.service.validation import quotas
from bcemo_server.store import tables
from bcemo_server.store.database import Database
from tests.results.images import image_file, opened, photograph, pictured
from tests.support import Api, RefusedError, Server, refusal_of, server_command

RED, BLUE = image_file("red"), image_file("blue")


def content(image):
    return {"content": b64encode(image).decode()}


def by_label(run):
    return {solution.label: run.picture(solution) for solution in run.population()}


def test_rows_take_pictures_from_bytes_paths_data_urls_and_links(client, tmp_path):
    (path := tmp_path / "blue.png").write_bytes(BLUE)
    url, link = f"data:image/gif;base64,{b64encode(RED).decode()}", "https://shop.example/van.png"
    run = client.create_run(Problem(pictured(RED, path, str(path), url, {"link": link}, None, " ")))
    found = by_label(run)
    assert [found[f"Van {i}"].content for i in range(5)] == [RED, BLUE, BLUE, RED, b""]
    assert (found["Van 3"].media_type, found["Van 4"].link) == ("image/png", link)
    assert found["Van 5"] is found["Van 6"] is None
    query = run.next_query()
    assert [run.picture(s) for s in query.solutions] == [found[s.label] for s in query.solutions]


def test_problem_file_finds_pictures_beside_it(client, api, tmp_path):
    text = '[table]\nobjectives = [{name = "cost", direction = "min"}]\n'
    text += 'rows = [{label = "A", objectives = [1], Picture = "photos\\\\red.png"}]'
    (path := tmp_path / "vans.toml").write_text(text)
    with pytest.raises(InvalidInputError, match=r"rows\[0\].picture: cannot read .*red.png"):
        load_problem(path)
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "red.png").write_bytes(RED)
    assert by_label(client.create_run(load_problem(path)))["A"].content == RED
    files = {"red.png": b64encode(RED).decode()}
    read = api.ReadProblemFile(name=path.name, files=files, **content(text.encode()))
    assert read.request.problem.table.rows[0].picture.content == RED


def test_web_address_is_linked_only_on_purpose():
    with pytest.raises(InvalidInputError, match=r"every viewer's browser.*\{link ="):
        Problem(pictured("https://shop.example/van.png"))


def test_photograph_is_stored_small_upright_and_without_camera_data(api):
    run_id = api.create(pictured(content(photograph())))
    stored = api.GetPicture(run_id=run_id, picture_id=api.population(run_id)[0].picture_id).content
    image = opened(stored)
    assert len(stored) <= 150_000
    assert image.height > image.width > 300
    top, bottom = (image.resize((1, 2)).getpixel((0, y))[0] for y in (0, 1))
    assert top > bottom + 50
    assert b"Mill Lane" not in stored
    assert prepare(stored).content == stored


def test_transparency_becomes_white_when_an_image_is_shrunk():
    clear = image_file((0, 0, 0, 0), (2100, 10), mode="RGBA")
    assert opened(prepare(clear).content).getpixel((0, 0)) == (255, 255, 255)


def test_svg_plot_keeps_its_whole_drawing():
    axes = (figure := Figure()).subplots()
    axes.imshow([[0, 1], [1, 0]])
    axes.plot([0, 1], "o-", label="stress < limit")
    axes.legend()
    figure.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None})

    def drawing(svg):
        own = (e for e in ElementTree.fromstring(svg).iter() if "2000/svg" in e.tag)
        return [(e.tag, e.text, sorted(e.attrib.values())) for e in own if "metadata" not in e.tag]

    cleaned = prepare(file.getvalue()).content
    assert drawing(cleaned) == drawing(file.getvalue())
    assert prepare(cleaned).content == cleaned


def test_svg_loses_scripts_and_other_sites():
    svg = b"""<svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink"
        onload="lost()"><script>lost()</script><style>@import "//lost.example";</style>
        <a l:href="javascript:lost()"><set attributeName="href" to="lost"/><text>kept</text></a>
        <image href="https://lost.example/a.png"/><foreignObject><p>lost</p></foreignObject>
        <rect style="fill: URL( 'https://lost.example')" fill="url(#kept)"/></svg>"""
    cleaned = prepare(svg).content
    assert (cleaned.count(b"lost"), cleaned.count(b"kept")) == (0, 2)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (content(b"%PDF-1.7"), "is not a PNG, JPEG"),
        (content(RED[:-20]), "is a damaged image"),
        (content(b"<html><body/></html>"), "is a web page"),
        (content(b'<!DOCTYPE svg [<!ENTITY a "b">]><svg>&a;</svg>'), "with entities"),
        (content(b"<svg>" + b"<g>" * 200 + b"</g>" * 200 + b"</svg>"), "nested over 100"),
        (content(b"<svg><text>" + b"x" * 500_000 + b"</text></svg>"), "the limit is 500,000"),
        (content(image_file(0, (8001, 8000), mode="1")), "the limit is 64,000,000"),
        ({"data_url": "van.png"}, "a data URL begins"),
        ({"link": "http://shop.example/van.png"}, "must be an https address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_picture_is_refused_with_its_row_and_cause(api, picture, cause):
    with pytest.raises(RefusedError, match=cause) as refusal:
        api.create(pictured(content(RED), picture))
    assert refusal.value.fields[0].startswith("problem.table.rows[1].picture")


def test_shared_picture_counts_once_against_the_runs_quota():
    rows = Problem(pictured(RED, RED, BLUE)).request.problem.table.rows
    stored_bytes = quotas.PICTURE_BYTES - len(RED)
    assert len(read_row_pictures("rows", rows[:2], stored_bytes)) == 1
    with pytest.raises(RefusalError, match=r"rows\[2\].picture: .* bytes of pictures in the run"):
        read_row_pictures("rows", rows, stored_bytes)


def test_picture_belongs_to_its_run(api):
    own, other = (api.create(pictured(content(image))) for image in (RED, BLUE))
    picture_id = api.population(own)[0].picture_id
    refusal = refusal_of(lambda: api.GetPicture(run_id=other, picture_id=picture_id))
    assert refusal == ("NOT_FOUND", "PICTURE_NOT_FOUND")


def test_pictures_are_backed_up_restored_and_deleted_with_the_run(
    api, server, database_url, tmp_path
):
    run_id = api.create(pictured(content(RED)))
    picture_id = api.population(run_id)[0].picture_id
    assert not server_command("backup", "--database", server.url, tmp_path / "b").returncode
    assert not server_command("restore", "--database", database_url, tmp_path / "b").returncode
    with Server(tmp_path, url=database_url) as restored:
        api = Api(restored.address)
        assert api.GetPicture(run_id=run_id, picture_id=picture_id).content == RED
        newer = api.create(pictured(content(BLUE)))
        api.DeleteRun(run_id=run_id)
    with Database(database_url) as database, database.reading() as connection:
        owners = set(connection.scalars(sa.select(tables.pictures.c.run_id)))
    assert newer in owners
    assert run_id not in owners
