"""The result of a run as a JSON file."""

import json
from dataclasses import asdict
from pathlib import Path

from bcemo_client.errors import BcemoError
from bcemo_client.run import Run


def write_result(run: Run, path: Path) -> None:
    population = [vars(solution) for solution in run.population()]
    document = {
        "run": asdict(run.info),
        "recommendation": population[0] if population and population[0]["feasible"] else None,
        "population": population,
    }
    content = json.dumps(
        document, indent=2, ensure_ascii=False, default=lambda time: time.isoformat()
    )
    try:
        path.write_text(content + "\n", encoding="utf-8")
    except OSError as error:
        raise BcemoError(f"cannot write {path}: {error.strerror}; run {run.id} is kept") from None
