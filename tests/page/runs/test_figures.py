"""No figure is altered in a way that matters, on the page or in the terminal."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from bcemo_client import Problem, Settings, load_problem
from bcemo_formats import numbers
from tests.page.browser import at_question, panel
from tests.support import QUICK, ROOT, table

NOISE = 2**0.5 * 1e-5  # Makes a value one that nobody typed.
COLUMN = "async cs => { const n = await import('./js/ui/numbers.js'); return cs.map(%s) }"


def columns(page, cases):
    return page.evaluate(COLUMN % "([v, ...rest]) => v.map(n.formatFor(v, ...rest))", cases)


def read(text):
    return float(text.replace(",", ""))


def test_numbers_have_sensible_digits(server, visit):
    cases = [
        ([1669.8312 + NOISE, 1690.94], 42, [], ["1,669.8", "1,690.94"]),
        ([0.0569 + NOISE, 0.2124 + NOISE], 0.22, [], ["0.0569", "0.212"]),
        ([18, 24.5], 37.6, [], ["18.0", "24.5"]),
        ([499.95, 1200], 3000, [], ["499.95", "1,200.00"]),
        ([99.999, 99.9], 5, [], ["99.999", "99.900"]),
        ([2019, 1998], 30, [], ["2019", "1998"]),
        ([2019, 12_000], 3e4, [], ["2,019", "12,000"]),
        ([499.96 + NOISE, 731.2 + NOISE], 900, [], ["499.96", "731"]),
        ([1672.52 + NOISE], 42, [1672.5], ["1,672.52"]),
        ([1_000_000.01, 1_000_000.02], 5e6, [], ["1,000,000.01", "1,000,000.02"]),
        ([-1e-17, 0.1 + 0.2], 1, [], ["0.0", "0.3"]),
        ([1.5e-9, 2.25e-9], 3e-9, [], ["1.5E-9", "2.25E-9"]),
        ([1e300, -2e299], 1e300, [], ["1E300", "-2E299"]),
        ([0, 0], 0, [], ["0", "0"]),
    ]
    assert columns(visit(server.page), [c[:3] for c in cases]) == [c[3] for c in cases]


def test_page_and_terminal_keep_typed_figures_and_invent_no_round_ones(server, visit):
    rng, page = np.random.default_rng(1), visit(server.page)
    sizes = 10.0 ** rng.integers(-4, 9, (300, 1))
    typed = [
        [float(f"{v:.{rng.integers(1, 11)}g}") for v in r] for r in sizes * rng.random((300, 3))
    ]
    near = 1 + rng.normal(size=(300, 3)) * 10.0 ** rng.integers(-7, -2, (300, 3))
    computed = (sizes * rng.integers(1, 10, (300, 3)) * near).tolist()
    for shown in (columns(page, [[row] for row in typed]), map(numbers.comparable, typed)):
        assert [list(map(read, row)) for row in shown] == typed
    for shown in (columns(page, [[row] for row in computed]), map(numbers.comparable, computed)):
        for text, value in zip(np.ravel(list(shown)), np.ravel(computed), strict=True):
            assert read(text) == pytest.approx(value, rel=0.01)
            assert read(text) != float(f"{value:.2g}") or read(text) == pytest.approx(value, 1e-9)
    singles = np.ravel(typed + computed).tolist()
    on_page = page.evaluate(COLUMN % "(value) => n.single(value)", singles)
    assert list(map(read, on_page)) == [read(numbers.single(value)) for value in singles]


def test_row_is_shown_as_the_sheet_has_it(client, visit):
    rows = [[499.95, 2019, 99.999], [2400, 2003, 97.5]]
    at_question(page := visit(client.create_run(Problem(table(rows))).link()), 1)
    amounts = panel(page, "Now").locator(".amount").all_inner_texts()
    assert set(amounts) == {"499.95", "2,400.00", "2019", "2003", "99.999", "97.500"}
    expect(panel(page, "Now")).to_contain_text("2.499 higher")


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
def test_long_figures_of_four_options_stay_on_one_line(client, visit, phone):
    rows = [[88_888_888.25 + i, 8_888.25 - i] for i in range(4)]
    run = client.create_run(Problem(table(rows)), Settings(query_size=4))
    at_question(page := visit(run.link(), phone), 1)
    lines = "all => all.map(a => a.offsetHeight / parseFloat(getComputedStyle(a).lineHeight))"
    assert list(map(round, panel(page, "Now").locator(".amount").evaluate_all(lines))) == [1] * 8


def test_design_as_shown_meets_its_constraints(client, visit):
    run = client.create_run(load_problem(ROOT / "examples" / "footbridge.toml"), Settings(**QUICK))
    best, rows = run.finish(), panel(visit(run.link()), "Now").get_by_role("row")
    width, height = (
        read(re.match(r"[\d.]+", rows.filter(has_text=name).locator("td").first.inner_text())[0])
        for name in ("width", "height")
    )
    assert height / width == pytest.approx(best.constraints["slenderness"], rel=1e-5)
    assert width == pytest.approx(best.variables["width"], rel=5e-6)
