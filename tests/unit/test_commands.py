"""What all the commands have in common."""

import json
import shutil

import click
import pytest
from support import CALL, ROOT, judged, tfmatrix, write_case
from tfmatrix.cli import COMMANDS, GROUPS, main
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.results.folder import write_results


def flags(name):
    return {flag for param in main.get_command(None, name).params for flag in param.opts}


def test_every_command_has_json():
    assert [name for name in COMMANDS if "--json" not in flags(name)] == []


@pytest.mark.parametrize("name", ["explain", "bisect", "downgrade", "repro"])
def test_a_check_can_be_followed_up_with_its_own_options(name):
    only_of_check = {"paths", "--tf", "--out", "--perf", "--max-slowdown", "--scheduler", "--keep"}
    only_of_check.add("--against")
    assert flags("check") - only_of_check <= flags(name)


def test_help_lists_each_command_whole_under_its_readers():
    text = main.get_help(click.Context(main, terminal_width=80))
    for title, group in GROUPS.items():
        lines = text.partition(f"{title}:\n")[2].partition("\n\n")[0].splitlines()
        assert [line.split(maxsplit=1) for line in lines] == [list(item) for item in group.items()]


@pytest.mark.parametrize(
    "command",
    [
        "validate cases",
        "init new",
        "envs",
        "envs prune",
        "report results --out site",
        "collect results",
        "diff results results",
        "inspect cases/archived/asset",
        "accept results --dry-run",
    ],
)
def test_json_is_all_that_is_printed_and_says_its_format(tmp_path, command):
    folder = shutil.copytree(ROOT / "tests" / "formats" / "1", tmp_path / "project")
    done = tfmatrix(folder, *command.split(), "--json", TFMATRIX_CACHE=tmp_path / "cache")
    assert (done.code, json.loads(done.out)["format"]) == (0, 1), done


def test_explain_does_not_say_that_gradients_run_the_users_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_case(
        tmp_path, "a", "steps: gradient\n" + CALL.replace("outputs: {y", "gradients: {x")
    )
    wrong = StepRecord(Outcome.MISMATCH, "compare")
    write_results(
        tmp_path / "out", judged(path, ["2.22.0"], lambda _, s: wrong if s == "gradient" else None)
    )
    done = tfmatrix(
        tmp_path,
        "explain",
        "a",
        "out",
        "--step",
        "gradient",
        "--no-sandbox",
        TFMATRIX_CACHE=tmp_path / "cache",
    )
    assert (done.code, "your code" in done.err, "tfmatrix repro" in done.err) == (2, False, True)
