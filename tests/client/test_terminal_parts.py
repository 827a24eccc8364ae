import pytest
from rich.console import Console

from bcemo_client import Problem, Settings
from bcemo_client.cli.prompt import replies
from bcemo_client.cli.render import display
from bcemo_formats import numbers
from tests.support import table


@pytest.mark.parametrize(
    ("typed", "tiers"),
    [
        ("2", [[2]]),
        ("2 > 1,3", [[2], [1], [3]]),
        ("2 = 1 3", [[2, 1], [3]]),
        ("213", [[2], [1], [3]]),
    ],
)
def test_typed_order_is_understood(typed, tiers):
    assert replies.read_order(typed, 3) == tiers


@pytest.mark.parametrize("typed", ["0", "4", "1 1", "1 < 2", "1=", "-1", "²"])
def test_unclear_order_is_not_guessed(typed):
    with pytest.raises(ValueError, match=r"[Oo]ption"):
        replies.read_order(typed, 3)


def test_options_left_out_count_as_worse_but_not_as_tied(client):
    run = client.create_run(Problem(table([[i, -i] for i in range(4)])), Settings(query_size=4))
    replies.submit_order(query := run.next_query(), [[3], [1]])
    number = {solution.id: i for i, solution in enumerate(query.solutions, 1)}
    [recorded] = run.preferences()
    pairs = {(number[better], number[worse]) for better, worse in recorded.pairs}
    assert (pairs, recorded.ties) == ({(3, 1), (3, 2), (3, 4), (1, 2), (1, 4)}, [])


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1661.7078, 1695.2], ["1,661.7078", "1,695.2000"]),
        ([1661 + 2**-0.5, 1695.2], ["1,661.7", "1,695.2"]),
        ([12.0, 15000.0], ["12", "15,000"]),
        ([1.5e-9, 2.25e-9], ["1.500e-09", "2.250e-09"]),
        ([0.0, 0.0], ["0", "0"]),
    ],
)
def test_numbers_have_the_digits_that_a_comparison_needs(values, texts):
    assert numbers.comparable(values) == texts


def test_different_options_never_look_alike():
    assert len(set(*numbers.distinguishable([[0.5, 100.00001, 100.00002]]))) == 3


def test_result_shows_the_digits_that_a_narrow_range_needs():
    shown = [
        numbers.single(*case)
        for case in [(2400000.4, 1), (47.123421, 3e-5), (1 / 3, 0), (12345678.0, 0)]
    ]
    assert shown == ["2,400,000.4", "47.123421", "0.333333", "12,345,678"]


@pytest.mark.parametrize("query_size", [5, 10])
def test_many_objectives_fit_a_narrow_terminal_unbroken(client, query_size):
    run = client.create_run(
        Problem({"benchmark": {"name": "dtlz2", "objective_count": 10}}),
        Settings(seed=1, initial_generations=1, query_size=query_size),
    )
    console = Console(width=80)
    with console.capture() as captured:
        console.print(display.options_table(run.next_query().solutions, run.info, console.width))
    solutions = run.next_query().solutions
    columns = [[solution.objectives[o.name] for solution in solutions] for o in run.info.objectives]
    assert all(
        cell in captured.get() for column in numbers.distinguishable(columns) for cell in column
    )
