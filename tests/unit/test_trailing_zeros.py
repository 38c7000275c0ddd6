"""2.20 is never read as 2.2, nor 2.10 as 2.1."""

import os
import subprocess

import pytest
import yaml
from support import ROOT, load, write_case
from tfmatrix.config.editing import with_expectations
from tfmatrix.config.project import load_project
from tfmatrix.config.starter import gate_file
from tfmatrix.model.versions import parse_terms

SETTINGS = """\
profiles:
  one: {tf: 2.20, writers: 2.10, runtime: {iree: 3.10}}
  many: {tf: [2.10, 2.20], runtime: {iree: [3.10, 3.1]}}
  flag: {tf: 2.10..2.20, runtime: iree=3.10}
devices:
  late: {tf: 2.20, variables: {RELEASE: 2.20}}
models:
  one: {path: 2.10, tf: 2.20, baseline: 2.10}
  many:
    path: m
    tf:
      - &new 2.20
      - !!float 2.10
    baseline: *new
"""
CASE = """\
steps: [load, iree]
written_by: 2.10
requires: {tf: 2.20, writer: [2.10], python: 3.10}
rows: {late: {tf: 2.20}}
fix: {branches: {2.10: pull/1, 2.1: pull/2}}
expect:
  - {step: iree, outcome: error, tf: 2.20, writer: 2.10, runtime: {iree: 3.10}}
  - {step: load, outcome: error, only: {tf: 2.10}}
"""


def texts(terms):
    return [term.text for term in getattr(terms, "spans", terms)]


def run_action(folder, **given):
    """Run the action's last step, with a `tfmatrix` that only prints its arguments."""
    (folder / "tfmatrix").write_text('#!/bin/sh\necho "$@"\n')
    (folder / "tfmatrix").chmod(0o755)
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    env = {key: given.get(value.split(".")[1].split()[0], "") for key, value in step["env"].items()}
    env |= {
        "OUT": "out",
        "RUNNER_TEMP": folder,
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
    }
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("key", ["tf", "baseline"])
@pytest.mark.parametrize("value", ["2.1", "2.2"])
def test_the_action_refuses_what_may_have_lost_its_zero(tmp_path, key, value):
    done = run_action(tmp_path, **{key: value})
    assert done.returncode == 2
    assert f'{key}: "{value}0"' in done.stdout and f"{key}: v{value}" in done.stdout
    assert "check" not in done.stdout
    assert parse_terms([f"v{value}"])[0].low == parse_terms([value])[0].low


@pytest.mark.parametrize("value", ["2.20", "2.10", "v2.2", "2.2.3", "2.1,2.2", "2.21"])
def test_the_action_passes_other_releases_on(tmp_path, value):
    done = run_action(tmp_path, tf=value, baseline=value)
    assert done.returncode == 0
    (results,) = tmp_path.glob("tmp.*")
    assert done.stdout == f"check --tf {value} --out {results} --baseline {value} --\n"


def test_the_settings_keep_the_zero(tmp_path):
    (tmp_path / "matrix.yaml").write_text(SETTINGS)
    project = load_project(tmp_path)
    one, many, flag = (project.profiles[name] for name in ("one", "many", "flag"))
    assert [texts(p.tf) for p in (one, many, flag)] == [["2.20"], ["2.10", "2.20"], ["2.10..2.20"]]
    assert texts(one.writers) == ["2.10"]
    runtimes = [texts(p.runtime["iree"]) for p in (one, many, flag)]
    assert runtimes == [["3.10"], ["3.10", "3.1"], ["3.10"]]
    late = project.devices["late"]
    assert (texts(late.tf), late.variables) == (["2.20"], {"RELEASE": "2.20"})
    assert [(m.path.name, texts(m.tf), texts(m.baseline)) for m in project.models.values()] == [
        ("2.10", ["2.20"], ["2.10"]),
        ("m", ["2.20", "2.10"], ["2.20"]),
    ]


def test_what_init_writes_keeps_the_zero_for_any_yaml_reader(tmp_path):
    (tmp_path / "matrix.yaml").write_text(text := gate_file({"m": "m.h5"}, {"m": "2.10"}))
    assert texts(load_project(tmp_path).models["m"].baseline) == ["2.10"]
    assert yaml.safe_load(text)["models"]["m"]["baseline"] == "2.10"


def test_a_case_keeps_the_zero_and_so_does_what_accept_adds(tmp_path):
    path = write_case(tmp_path, "a", CASE)
    path.write_bytes(with_expectations(path, [{"step": "load", "outcome": "crash", "tf": "2.20"}]))
    case = load(path)
    needs, first = case.requires, case.expectations[0]
    assert (texts(needs.tf), texts(needs.writer)) == (["2.20"], ["2.10"])
    assert (case.written_by.tf.text, needs.extras.python) == ("2.10", "3.10")
    assert (texts(case.variants[0].tf), list(case.fix.pulls)) == (["2.20"], ["2.10", "2.1"])
    assert [texts(one.tf) for one in case.expectations] == [["2.20"], ["2.10"], ["2.20"]]
    assert (texts(first.writer), texts(first.runtimes["iree"])) == (["2.10"], ["3.10"])


@pytest.mark.parametrize("where", ["variant: {v: 2.20}", "variant: {v: [2.20]}", "only: {v: 2.20}"])
def test_an_expectation_names_a_variant_with_its_zero(tmp_path, where):
    expect = f"expect: {{step: load, outcome: error, {where}}}\n"
    case = load(write_case(tmp_path, "a", 'sweep: {v: ["2.2", "2.20"]}\n' + expect))
    assert case.expectations[0].variant == {"v": ("2.20",)}
