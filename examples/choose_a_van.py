"""Ranks the invented vans of vans.csv for a buyer whose answers are scripted.

Usage: python examples/choose_a_van.py RANKING.xlsx
"""

import sys
from pathlib import Path

import bcemo_client
from bcemo_client import Settings, Solution, export, load_table


def cost_over_five_years(van: Solution) -> float:
    return van.objectives["price"] + 2_000 * van.objectives["running cost"]


def main(output: str) -> None:
    vans = load_table(
        Path(__file__).with_name("vans.csv"),
        minimize=["price", "running cost"],
        maximize=["range", "payload"],
        label="van",
    )
    with bcemo_client.connect() as client:
        run = client.create_run(vans, Settings(seed=1))
        print("Rows left out:", *run.info.skipped_rows)
        for query in run.queries():
            query.rank(sorted(query.solutions, key=cost_over_five_years))
        for van in run.population(limit=3):
            print(f"Row {van.row_number}: {van.label}, {van.attributes['Fuel']}")
        export(run, output)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "ranking.xlsx")
