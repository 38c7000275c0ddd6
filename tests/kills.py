"""Kill the host at random moments, and see that the same command finishes the job."""

import contextlib
import json
import random
import re
import time

import psutil
from support import CALL, start, tfmatrix, triple, wait_until, write_case
from tfmatrix.files import read_cached_json

#: What the host prints while it installs. The first kills follow these.
INSTALLING = ("Back end", "installing", "downloading|smoke test", "installing", "smoke test")


def survivors(folder):
    """Whatever we started has the cache in its variables, or a folder of it as its home."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if any(str(folder / "cache") in value for value in process.environ().values()):
                found.append(process.cmdline())
    return found


def finished_jobs(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("cache/steps/*/*.json")}


def measured(done):
    return [
        (cell["id"], cell["verdict"], step["step"], step["outcome"], step.get("message"))
        for cell in done.matrix["cells"]
        for step in cell["steps"]
    ]


def kill_and_go_on(folder, where, kills, first=(), containers=list):
    chance, cache = random.Random(9), {"TFMATRIX_CACHE": folder / "cache"}
    for number in range(
        kills // 2 + 2
    ):  # the id makes each model a new one, and every fourth is refused
        refuse = "tf.ones([-1])" if number % 4 == 3 else ""
        write_case(
            folder,
            f"case{number}",
            "steps: [load, resave]\n" + CALL,
            triple(refuse, f"open(path + '/id', 'w').write('{number}')"),
        )
    # However fast the machine is, the run is still there to be killed.
    endless = write_case(folder, "last", "steps: save\n", triple("import time; time.sleep(900)"))
    arguments = ("run", ".", *where, "--jobs", "2")
    finished = {}
    for number in range(kills):
        with start(folder, *arguments, **cache) as host:
            if number < len(first):
                next((line for line in host.stdout if re.search(first[number], line)), None)
                time.sleep(chance.uniform(0, 0.5))
            elif number % 3:
                patience = time.monotonic() + (10 if finished else 300)
                while finished_jobs(folder) == finished and time.monotonic() < patience:
                    time.sleep(0.02)
                time.sleep(chance.uniform(0, 0.1))
            else:
                time.sleep(chance.uniform(0, 2))
            assert host.poll() is None, f"the run was over before kill {number}"
            host.kill()
        wait_until(lambda: not survivors(folder) and not containers(), 60)
        for path in folder.glob("cache/*/**/*.json"):
            if path.relative_to(folder).parts[1] in ("steps", "stamps", "locks", "index"):
                assert read_cached_json(path) is not None, path
        for path in folder.glob("results/**/*.json"):
            assert json.loads(path.read_text())["format"] == 1
        assert finished.items() <= finished_jobs(folder).items(), "a finished job ran again"
        finished = finished_jobs(folder)

    endless.unlink()
    last = tfmatrix(folder, *arguments, **cache)
    assert finished and finished.items() <= finished_jobs(folder).items()
    assert list(folder.glob("cache/tmp/*")) == []
    resumed = measured(last)
    assert {outcome for *_, outcome, _ in resumed} == {"ok", "error", "blocked"}
    assert resumed == measured(tfmatrix(folder, *arguments, "--no-cache", **cache))
    if first:  # it has built an environment of its own
        tfmatrix(folder, "envs", "prune", "--all", **cache)
