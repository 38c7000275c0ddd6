"""The memory and the time that `check` takes for 1 GB of rows, and for 1 GB of answers."""

import json
import shutil
import subprocess
import time

import numpy as np
import psutil

from benchmarks.common import RIVALS, TFMATRIX, Figure, ratio, results, timed

WIDTH, ROWS = 200, 720_000
#: The model gives so many values for each of these rows.
ANSWERS, FEW_ROWS = 25_000, 10_000


def measure(folder):
    shutil.copy(RIVALS / "models.py", folder)
    (folder / "made").mkdir()
    case = {"title": "Wide", "model": "models.py:wide", "steps": "save"}
    case["params"] = {"to": str(folder / "made"), "width": WIDTH, "answers": ANSWERS}
    (folder / "save.yaml").write_text(json.dumps(case))
    timed(
        folder, [*TFMATRIX, "run", "save.yaml", "--tf", "2.15.1", "--allow", "made", "--no-cache"]
    )
    _check(folder, "narrow", _table(folder, 32))  # this builds the environments
    _, _, batch = _check(folder, "narrow", _table(folder, 32))
    tenth, _, _ = _check(folder, "narrow", _table(folder, ROWS // 10))
    whole, host, worker = _check(folder, "narrow", table := _table(folder, ROWS))
    yield ratio("ten times the rows of a CSV file", whole, tenth, most=11)
    yield from _memory(f"{table.stat().st_size / 1e9:.1f} GB of CSV", host, worker, batch)
    table.unlink()
    _, _, batch = _check(folder, "wide", _table(folder, 32))
    _, host, worker = _check(folder, "wide", _table(folder, FEW_ROWS))
    yield from _memory(f"{4 * ANSWERS * FEW_ROWS / 1e9:.1f} GB of answers", host, worker, batch)


def _memory(what, host, worker, batch):
    yield Figure(f"MB of the host for {what}", host, "with the child that reads", most=300)
    detail = f"{worker:.0f} MB against {batch:.0f} MB for one batch"
    yield Figure(f"more MB of a worker for {what}", max(worker - batch, 0), detail, most=200)


def _table(folder, rows):
    path, block = folder / f"{rows}.csv", np.random.default_rng(0).random((min(rows, 1000), WIDTH))
    text = "".join(",".join(f"{value:.4f}" for value in row) + "\n" for row in block)
    with path.open("w") as file:
        file.writelines([text] * (rows // len(block)))
    return path


def _check(folder, model, table):
    """Seconds, and the peak MB of the host and of a worker. A fork's shared pages count once."""
    command = [*TFMATRIX, "check", f"made/{model}", "--tf", "2.22.0", "--inputs", table]
    command += ["--backend", "venv", "--no-cache", "--out", "results/latest"]
    started, host, worker = time.perf_counter(), 0, 0
    with psutil.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as own:
        while own.poll() is None:
            try:
                family = [own, *own.children(recursive=True)]
                hosts = [one for one in family if one.cmdline() == own.cmdline()]
                host = max(host, sum(one.memory_full_info().pss for one in hosts))
                worker = max(
                    [worker, *(one.memory_info().rss for one in family if one not in hosts)]
                )
            except psutil.Error:
                continue
            time.sleep(0.1)
    matrix = results(folder)
    assert matrix["check"]["answer"] == "safe", matrix["check"]
    peaks = (step["peak_memory"] for cell in matrix["cells"] for step in cell["steps"])
    return time.perf_counter() - started, host / 2**20, max(worker, *peaks) / 2**20
