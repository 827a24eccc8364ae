"""Steers 60 simulations on a process pool, for an engineer whose answers are scripted."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from heat_sink import simulate

import bcemo_client
from bcemo_client import Settings, Solution, Worker, load_problem


def penalty(sink: Solution) -> float:
    """A degree is worth ten grams."""
    return 10 * sink.objectives["temperature"] + sink.objectives["mass"]


def main() -> None:
    problem = load_problem(Path(__file__).with_name("heat_sink.toml"))
    with bcemo_client.connect() as client, ProcessPoolExecutor(2, get_context("spawn")) as pool:
        run = client.create_run(problem, Settings(seed=1))
        run.use(Worker(simulate, executor=pool))
        for query in run.queries():
            query.choose(min(query.solutions, key=penalty))
        best = run.finish()
    print(f"{run.info.evaluation_count} simulations, {run.info.answer_count} answers")
    print(f"Penalty {penalty(best):.0f}: {best.variables}")


if __name__ == "__main__":
    main()
