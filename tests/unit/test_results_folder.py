"""Nothing in `--out` is lost."""

import gzip
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, tfmatrix
from tfmatrix.cli.folders import results_to_read, results_to_write
from tfmatrix.config.project import load_project
from tfmatrix.errors import BadInput
from tfmatrix.results.folder import read_matrix, write_matrix
from tfmatrix.results.ledger import read_ledger, update_ledger

STORED = ROOT / "tests" / "formats" / "1" / "results"


def test_a_site_does_not_replace_a_script_of_the_users(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "ops.js").write_text("mine")
    done = tfmatrix(tmp_path, "report", STORED, "--out", ".")
    assert (done.code, "data/ops.js" in done.err) == (2, True)
    assert (tmp_path / "data" / "ops.js").read_text() == "mine"


@pytest.mark.parametrize(
    "stored", sorted(STORED.parent.glob("*/matrix.json")), ids=lambda p: p.parent.name
)
def test_run_and_check_do_not_take_each_others_default_folder(tmp_path, stored):
    (tmp_path / "matrix.yaml").write_text("format: 1")
    project, latest = load_project(tmp_path), tmp_path / "results" / "latest"
    assert results_to_write(None, project) == results_to_write(None, project, check=True) == latest
    shutil.copytree(stored.parent, latest)
    is_check = read_matrix(latest).is_check
    assert results_to_write(None, project, is_check) == results_to_read(None, project) == latest
    other = results_to_write(None, project, not is_check)
    assert other == latest.with_name("run" if is_check else "check")
    os.utime(latest / "matrix.json", (1, 1))
    shutil.copytree(stored.parent, other)
    assert results_to_read(None, project) == other
    (other / "matrix.json").write_text("{}")
    assert results_to_read(None, project, read_matrix(latest).cells[0].id) == latest
    assert results_to_write(latest, project, not is_check) == results_to_read(latest, project)


def contents(folder):
    return {path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", ["collect", "report"])
def test_the_users_files_and_earlier_results_stay(tmp_path, command):
    shutil.copytree(STORED.with_name("checked"), tmp_path, dirs_exist_ok=True)
    for name in ("plan.json", "notes.txt", "logs/mine.log", "previous/matrix.json", "data/a.js"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"my {name}")
    before = contents(tmp_path)
    for _ in range(2):
        assert tfmatrix(tmp_path, command, STORED, "--out", ".").code == 0
    assert before <= contents(tmp_path)
    assert len(list(tmp_path.glob("previous/matrix-*"))) == 1  # an equal one is not kept again


@pytest.mark.parametrize("name", ["junit.xml", "summary.md", "static/main.js"])
def test_a_site_replaces_no_file_that_it_did_not_write(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    done = tfmatrix(tmp_path, "report", STORED, "--out", ".")
    assert done.code == 2
    assert done.err.startswith(name)
    assert contents(tmp_path) == {b"mine"}


def test_writers_at_the_same_moment_lose_nothing(tmp_path):
    matrix, ledger = read_matrix(STORED), read_ledger(STORED / "backports.json")

    def write(number):
        write_matrix(tmp_path, matrix.model_copy(update={"cells": matrix.cells[: number + 1]}))
        update_ledger(tmp_path / "backports.json", [ledger.entries[number]])

    with ThreadPoolExecutor(7) as pool:
        list(pool.map(write, range(7)))
    assert sorted(len(read_matrix(path).cells) for path in tmp_path.rglob("matrix*")) == [
        *range(1, 8)
    ]
    assert read_ledger(tmp_path / "backports.json").entries == ledger.entries[:7]


def test_packed_results_open_like_plain_ones_or_say_why_not(tmp_path, monkeypatch):
    packed = gzip.compress((STORED / "matrix.json").read_bytes())
    (tmp_path / "matrix.json.gz").write_bytes(packed)
    assert read_matrix(tmp_path) == read_matrix(STORED)
    monkeypatch.setattr("tfmatrix.results.folder.MOST_UNPACKED_BYTES", 100)
    with pytest.raises(BadInput, match="unpacks to over"):
        read_matrix(tmp_path)
    for damaged in (packed[:30], b"{}"):
        (tmp_path / "matrix.json.gz").write_bytes(damaged)
        with pytest.raises(BadInput, match="cut short, or is not gzip"):
            read_matrix(tmp_path)
