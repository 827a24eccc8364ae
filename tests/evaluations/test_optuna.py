"""Trials of real Optuna studies as starting solutions."""

import csv
import io
import warnings

import optuna
import pytest

from bcemo_client import InvalidInputError, Problem, Settings, load_problem
from tests.cli.commands import bcemo

VARIABLES = [
    {"name": "kernel", "categorical": {"choices": ["linear", "poly"]}},
    {"name": "C", "real": {"lower": 0.001, "upper": 100, "log": True}},
    {"name": "degree", "integer": {"lower": 2, "upper": 5}, "active_if": 'kernel == "poly"'},
    {"name": "cache", "categorical": {"choices": ["64", "128"]}, "active_if": 'kernel == "poly"'},
    {"name": "weight", "categorical": {"choices": ["balanced", "None"]}},
    {"name": "shrink", "binary": {}},
]
OBJECTIVES = [{"name": "time", "direction": "min"}, {"name": "accuracy", "direction": "max"}]
FEW = Settings(seed=1, max_evaluations=5)


def problem(**changes):
    return Problem({"external": {"variables": VARIABLES, "objectives": OBJECTIVES} | changes})


def train(trial):
    kernel = trial.suggest_categorical("kernel", ["linear", "poly"])
    if trial.number == 1:
        raise ValueError("before it has a design")
    c, degree = trial.suggest_float("C", 0.001, 100, log=True), 1
    if kernel == "poly":
        degree = trial.suggest_int("degree", 2, 5)
        trial.suggest_categorical("cache", [64, 128])
    trial.suggest_categorical("weight", ["balanced", None])
    trial.suggest_categorical("shrink", [True, False])
    trial.set_user_attr("model", f"/models/{trial.number}.pkl")
    trial.set_user_attr("memory", 3 * c)
    if trial.number in (2, 3):
        raise ValueError if trial.number == 2 else optuna.TrialPruned
    return c * degree, 1 / (1 + c)


def new_study(function=train, directions=("minimize", "maximize"), names=None, **sampling):
    optuna.logging.set_verbosity(optuna.logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"):  # Of Optuna's experimental features.
        sampler = optuna.samplers.NSGAIISampler(seed=1, **sampling)
        study = optuna.create_study(directions=directions, sampler=sampler)
        if names:
            study.set_metric_names(names)
        study.optimize(function, n_trials=12, catch=ValueError)
    return study


@pytest.fixture(scope="module")
def study():
    study = new_study()
    study.enqueue_trial({"C": 1})
    return study


def imported(client, source, given=None):
    run = client.create_run(given or problem(), FEW, starting_solutions=source)
    return [one for one in run.evaluations() if one.id.startswith("start")]


def test_study_gives_its_ended_trials_with_their_values_and_attributes(client, study, caplog):
    evaluations = imported(client, study)
    assert "(unfinished): trial 12" in caplog.text
    assert "(failed before choosing a design): trial 1" in caplog.text
    assert [one.label for one in evaluations] == [f"trial {n}" for n in (0, *range(2, 12))]
    assert [one.failure for one in evaluations[:3]] == [
        "",
        "it failed in Optuna",
        "it was pruned in Optuna",
    ]
    assert {one.inactive for one in evaluations} == {(), ("degree", "cache")}
    for one in evaluations:
        trial = study.trials[int(one.label.split()[1])]
        active = {name: x for name, x in one.variables.items() if name not in one.inactive}
        as_text = {name: str(trial.params[name]) for name in ("cache", "weight") if name in active}
        assert active == trial.params | as_text
        assert list(one.objectives.values()) == (trial.values or [])
        assert one.attributes == {name: str(value) for name, value in trial.user_attrs.items()}


def saved_abroad(text):
    rows = [
        [cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in cells]
        for cells in csv.reader(io.StringIO(text.replace("True", "TRUE").replace("False", "FALSE")))
    ]
    csv.writer(file := io.StringIO(), delimiter=";").writerows([["Trials"], [], *rows, []])
    return file.getvalue()


def test_every_export_gives_what_the_study_gives(client, study, tmp_path):
    def facts(source):
        listed = imported(client, source)
        return [
            (e.label, e.variables, e.objectives, e.failure, e.attributes["model"]) for e in listed
        ]

    frame = study.trials_dataframe()
    frame.to_csv(tmp_path / "plain.csv")
    (tmp_path / "abroad.csv").write_text(saved_abroad(frame.to_csv(index=False)), "utf-8-sig")
    expected = facts(study)
    for source in (frame, study.trials_dataframe(multi_index=True), *tmp_path.iterdir()):
        assert facts(source) == expected


def test_command_and_problem_file_take_the_csv(client, server, tmp_path):
    def simulate(trial):
        return (width := trial.suggest_float("width_0", 0, 1)), width

    new_study(simulate).trials_dataframe().to_csv(tmp_path / "trials.csv")
    text = """[external]
    variables = [{ name = "width", count = 1, real = { lower = 0, upper = 1 } }]
    objectives = [{ name = "a", direction = "min" }, { name = "b", direction = "max" }]"""
    (file := tmp_path / "problem.toml").write_text(f'starting_solutions = "trials.csv"\n{text}')
    assert len(imported(client, (), load_problem(file))) == 12
    file.write_text(f"{text}\n[settings]\ninitial_generations = 0\npopulation_size = 4")
    asked = bcemo("run", file, "--start-from", tmp_path / "trials.csv", "--server", server.address)
    assert "Question 1" in asked.stdout


def test_designs_that_differ_only_in_an_inactive_variable_are_one(client):
    def always_suggests(trial):
        trial.suggest_int("degree", 2, 5)
        return 1 + (trial.suggest_categorical("kernel", ["linear"]) == "poly"), trial.number

    given = problem(variables=[VARIABLES[0], VARIABLES[2]])
    run = client.create_run(given, FEW, starting_solutions=new_study(always_suggests))
    assert len({one.solution_id for one in run.evaluations()[:12]}) == len(run.population()) == 1


def test_values_and_constraints_are_found_by_name_or_in_order(client, tmp_path):
    study = new_study(
        names=["time", "Accuracy"], constraints_func=lambda t: [t.params.get("C", 0) - 1]
    )
    study.trials_dataframe().to_csv(tmp_path / "trials.csv")
    objectives = [{"name": "memory", "direction": "min"}, *OBJECTIVES[::-1]]
    given = problem(objectives=objectives, constraints=[{"name": "small", "upper": 0}])
    for source in (study, tmp_path / "trials.csv"):
        first = imported(client, source, given)[0]
        (time, accuracy), c = study.trials[0].values, study.trials[0].params["C"]
        assert first.objectives == {"memory": 3 * c, "accuracy": accuracy, "time": time}
        assert first.constraints == {"small": c - 1}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"objectives": OBJECTIVES[::-1]}, 'minimises the value that stands for "accuracy"'),
        ({"objectives": OBJECTIVES[:1]}, "cannot tell which of the study's 2 value"),
        ({"variables": VARIABLES[:-1]}, 'no variable for the parameter "shrink"'),
        ({"constraints": [{"name": "heat", "upper": 1}]}, 'no value for the constraint "heat"'),
        (
            {"variables": [v | {"active_if": None} for v in VARIABLES]},
            r'"degree" of trial \d+ has no value; .* active_if',
        ),
        (
            {
                "variables": [
                    v | {"active_if": "C > 0"} if "active_if" in v else v for v in VARIABLES
                ]
            },
            r'"degree" of "trial \d+" must be a whole number',
        ),
    ],
)
def test_study_that_does_not_fit_is_refused_with_the_cause(client, study, changes, cause):
    with pytest.raises(InvalidInputError, match=cause):
        imported(client, study, problem(**changes))
