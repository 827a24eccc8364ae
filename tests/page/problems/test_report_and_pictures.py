import openpyxl
import pytest
from playwright.sync_api import expect

from bcemo_client import Problem, Settings
from tests.page.browser import at_question, panel, press
from tests.results.images import image_file, pictured
from tests.results.reading import answered, catalogue

WIDTHS = 40, 50, 60


def loaded_widths(images):
    for image in images.all():
        image.scroll_into_view_if_needed()
        expect(image).not_to_have_js_property("naturalWidth", 0)
    return images.evaluate_all("all => Object.fromEntries(all.map(i => [i.alt, i.naturalWidth]))")


@pytest.mark.parametrize("phone", [False, True])
def test_question_and_result_show_each_rows_own_picture(client, server, visit, phone):
    svg = '<svg width="60" height="30"><rect width="9" height="9"/></svg>'
    problem = Problem(pictured(image_file(size=(40, 30)), image_file(size=(50, 90)), svg))
    run = client.create_run(problem, Settings(seed=1, max_queries=1))
    expected = {f"Picture of Van {i}": width for i, width in enumerate(WIDTHS)}
    page, shown = visit(run.link(), phone), run.next_query().solutions
    at_question(page, 1)
    widths = loaded_widths(panel(page, "Now").locator("img"))
    assert len(widths) == len(shown)
    assert widths.items() <= expected.items()
    press(page, f"Enlarge the picture of {shown[0].label}")
    assert [*loaded_widths(page.locator("dialog img"))] == [f"Picture of {shown[0].label}"]
    press(page, "Close")
    page.keyboard.press("1")
    expect(panel(page, "Now")).to_contain_text("Your recommendation")
    assert f"Picture of {run.best().label}" in loaded_widths(panel(page, "Now").locator("img"))
    requested = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(f":{server.http_port}/" in address for address in requested)


def test_linked_picture_is_loaded_without_naming_the_page(client, visit):
    run = client.create_run(Problem(pictured(*[{"link": "https://shop.example/van.png"}] * 2)))
    page, requests = visit("about:blank"), []

    def serve(route):
        requests.append(route.request.headers)
        route.fulfill(body=image_file(), content_type="image/png")

    page.route("https://shop.example/*", serve)
    page.goto(run.link())
    at_question(page, 1)
    assert set(loaded_widths(panel(page, "Now").locator("img")).values()) == {40}
    image = panel(page, "Now").locator("img").first.element_handle()
    run.update(max_queries=7)
    expect(panel(page, "Now")).to_contain_text("at most 7")
    assert image.evaluate("image => image.isConnected")  # A redraw does not load it again.
    assert not any(headers.get("referer") for headers in requests)


def test_report_is_saved_and_fits_a_phone(client, visit, tmp_path):
    run = answered(client, catalogue(width=8))
    run.finish()
    page = visit(run.link(), phone=True)
    for label, name in (("As a workbook", "r.xlsx"), ("Download the report", "r.html")):
        press(page, "Report")
        with page.expect_download() as download:
            press(page, label)
        assert download.value.suggested_filename.endswith(f" report{name[1:]}")
        download.value.save_as(tmp_path / name)
    assert openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames == ["Report"]
    assert (tmp_path / "r.html").read_bytes() == run.report_file()
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator(".headline")).to_have_text(run.best().label)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
