"""The time of a steered generation beside an unsteered one of the same run, commits included."""

import itertools
import statistics

from bcemo_client import Client, Problem, Run, Settings, load_problem
from benchmarks.common import ROOT, benchmark, print_table, scratch_client, seconds
from benchmarks.speed import sized

GENERATIONS, SEEDS = 100, 5
# (name, problem, population). Only DTLZ2 and ZDT1 were looked at while tuning.
CASES = [
    ("DTLZ2, 2 objectives", benchmark("dtlz2", 11, 2), 100),
    ("DTLZ7, 2 objectives", benchmark("dtlz7", 21, 2), 100),
    ("DTLZ4, 3 objectives", benchmark("dtlz4", 12, 3), 100),
    ("DTLZ1, 4 objectives", benchmark("dtlz1", 8, 4), 100),
    ("DTLZ5, 10 objectives", benchmark("dtlz5", 19, 10), 100),
    ("DTLZ7, 3 objectives", benchmark("dtlz7", 22, 3), 1000),
    ("Footbridge", load_problem(ROOT / "examples" / "footbridge.toml"), 100),
    ("Knapsack", sized.knapsack(100), 100),
    ("Landscape", sized.landscape(50), 100),
]


def report() -> None:
    headings = ["Problem", "Population", "Learner", "Unsteered (µs)"]
    with scratch_client() as client:
        rows = (
            [name, size, learner, *_figures(client, problem, size, learner)]
            for (name, problem, size), learner in itertools.product(CASES, sized.LEARNERS)
        )
        print_table([*headings, "Training (times)", "Final search (times)"], rows)


def _figures(client: Client, problem: Problem, size: int, learner: str) -> list[str]:
    runs = [_phases(client, problem, size, learner, seed) for seed in range(SEEDS)]
    unsteered = statistics.median(times[0] for times in runs)
    ratios = (statistics.median(times[phase] / times[0] for times in runs) for phase in (1, 2))
    return [f"{1e6 * unsteered:,.0f}", *(f"{ratio:.2f}" for ratio in ratios)]


def _phases(client: Client, problem: Problem, size: int, learner: str, seed: int) -> list[float]:
    """A generation of each phase: late in the first, and after two answers in the others."""
    settings = Settings(
        seed=seed,
        population_size=size,
        initial_generations=2 * GENERATIONS + 1,
        generations_per_query=GENERATIONS + 1,
        final_generations=GENERATIONS + 1,
        **sized.LEARNERS[learner],
    )
    run = client.create_run(problem, settings)
    run.step(GENERATIONS)
    unsteered = _generation(run)
    sized.answer(run, 2)
    training = _generation(run)
    run.step(0, stop_asking=True)
    return [unsteered, training, _generation(run)]


def _generation(run: Run) -> float:
    start = run.info.generation
    return seconds(lambda: run.step(GENERATIONS)) / (run.info.generation - start)


if __name__ == "__main__":
    report()
