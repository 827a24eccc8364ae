import csv
import json
import re
import shutil
import subprocess
import sys

import openpyxl
import pytest

from bcemo_client import Problem
from tests.cli.commands import Terminal, bcemo, program
from tests.support import ROOT, table

VANS = ROOT / "examples" / "vans.csv"
COLUMNS = ["--minimize", "price, running cost", "--maximize", "range", "--maximize", "payload"]
LEFT_OUT = "Rows left out for a missing value: 12, 21"


def test_rows_keep_their_place_in_the_file_through_leaving_resuming_and_exporting(server, tmp_path):
    address = ["--server", server.address]
    left = bcemo("run", VANS, *COLUMNS, "--label", "van", *address, typed="1\nq\n")
    assert left.returncode == 130
    assert LEFT_OUT in left.stdout
    with VANS.open(newline="") as file:
        lines = dict(enumerate(csv.reader(file), 1))
    options = re.findall(r"^ +\d+ +(\S.*) \(row (\d+)\) +(\w+)", left.stdout, re.MULTILINE)
    assert len(options) >= 2
    assert all(lines[int(row)][:2] == [label, fuel] for label, row, fuel in options)

    run_id = re.search(r"Run (\w+)", left.stdout)[1]
    resumed = bcemo("resume", run_id, *address, typed="f\n")
    assert (resumed.returncode, LEFT_OUT in resumed.stdout) == (0, True)
    assert json.loads(bcemo("export", run_id, *address).stdout)["run"]["skipped_rows"] == [12, 21]
    bcemo("export", run_id, *address, "--output", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        ranking = list(csv.DictReader(file))
    assert {
        int(row["row"]): [row["label"], row["Fuel"], f"{float(row['price (EUR)']):.0f}"]
        for row in ranking
    } == {n: cells[:3] for n, cells in lines.items() if n > 3 and cells and n not in (12, 21)}


def test_command_says_what_it_made_of_a_messy_file(server, tmp_path):
    path = tmp_path / "flats.tsv"
    path.write_text("Flat\tRent\nA\t1.200\nB\t950\nC\t1.100\nTotal\t3.250\n", encoding="utf-16")
    command = ["run", path, "--minimize", "rent", "--label", "flat", "--server", server.address]
    unclear = bcemo(*command)
    assert (unclear.returncode, '--decimal "," if it is 1200' in unclear.stderr) == (1, True)
    settled = program(*command, "--decimal", ",", "--separator", "tab")
    assert "Recommended solution: B (row 3)" in settled.stdout
    assert 'row 5 ("Total") sums up other rows' in settled.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["out-answers.csv"], "a table needs --minimize or --maximize"),
        ([ROOT / "examples" / "footbridge.toml", "--label", "x"], "--label is for a table"),
        (["out-answers.csv", *COLUMNS, "--output", "out.csv"], "would overwrite out-answers.csv"),
    ],
)
def test_options_that_do_not_fit_the_file_are_refused(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(VANS, tmp_path / "out-answers.csv")
    result = bcemo("run", *arguments)
    assert (result.returncode, cause in result.stderr) == (2, True)


def test_example_ranks_every_complete_van(tmp_path):
    command = [sys.executable, ROOT / "examples" / "choose_a_van.py", tmp_path / "vans.xlsx"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("Rows left out: 12 21\n")
    headings, *rows = openpyxl.load_workbook(tmp_path / "vans.xlsx")["Ranking"].values
    best = dict(zip(headings, rows[0], strict=True))
    assert (len(rows), best["price (EUR)"] < 32_000) == (17, True)
    assert f"Row {best['row']:.0f}: {best['label']}" in result.stdout


def test_no_command_overwrites_a_sheet_without_asking(server, client, tmp_path):
    run = client.create_run(Problem(table([[1, 2], [2, 1]])))
    sheet = shutil.copy(VANS, tmp_path / "sheet.csv")
    words = [run.id, "--server", server.address, "--output", sheet]
    for command in ("export", "resume"):
        refused = bcemo(command, *words, typed="y\n")
        assert (refused.returncode, "add --force" in refused.stderr) == (2, True)
    for reply, is_kept in (("n", True), ("y", False)):
        with Terminal("export", *words) as session:
            session.expect("Replace it?")
            session.sendline(reply)
            session.read()
        assert (sheet.read_bytes() == VANS.read_bytes()) == is_kept
    shutil.copy(VANS, sheet)
    assert bcemo("export", *words, "--force").returncode == 0


def test_printed_export_holds_no_control_character(server, client):
    rows, label = table([[1, 2], [2, 1]]), "é \x9b31m \x1b[0m \x7f \u202e \U000e0001"
    rows["table"]["rows"][0]["label"] = label
    printed = bcemo(
        "export", client.create_run(Problem(rows)).id, "--server", server.address
    ).stdout
    assert printed.replace("\n", "").isprintable()
    assert label in [row["label"] for row in json.loads(printed)["population"]]


def test_buyer_states_grades_a_target_and_a_filter_and_scores_another_sheet(server, tmp_path):
    (path := tmp_path / "stones.csv").write_text(
        "lot,no,cut,colour,depth,price\nx,1,Fair,D,61.5,100\nx,2,Good,F,65,400\n"
        "x,3,Ideal,D,61.4,500\nx,4,Good,E,,450\nx,5,Ideal,F,58,420\n"
    )
    words = ["--grades", "colour=F,E,D", "--target", "depth=61.5", "--where", "cut != Fair"]
    words += ["--minimize", "price", "--keep-gaps", "--simulate", "price=1,colour=3,depth=3"]
    common = ["--label", "lot,no", "--server", server.address]
    printed = bcemo("run", path, *words, *common).stdout
    assert 'Left out, each row that fails the filter "cut != Fair": 2' in printed
    assert "Recommended solution: x 3 (row 4)" in printed
    assert re.search(r"colour.* D\b.*depth.* 61\.4\b", printed.partition("Recommended")[2], re.S)
    scored = bcemo("score", re.search(r"Run (\w+)", printed)[1], path, *common).stdout
    assert re.findall(r"x (\d) \(row", scored)[:2] == ["1", "3"]
