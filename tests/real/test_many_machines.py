"""Shards, and a real Dask cluster on loopback. Each must give the matrix of one local run."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import sys

import distributed
import psutil
import pytest
from support import (
    CALL,
    CASES,
    export,
    lend_environments,
    measure,
    start,
    tfmatrix,
    triple,
    variables,
    wait_until,
    write_case,
)

PAIRS = (
    "cases",
    "--writer",
    "2.8.0rc1,2.15.1",
    "--tf",
    "2.8.0rc1,2.15.1",
    "--steps",
    "load,resave",
)


def essence(matrix):
    return [
        (
            cell["id"],
            cell["verdict"],
            cell["notes"],
            [(s["step"], s["outcome"], s.get("message"), s.get("drift")) for s in cell["steps"]],
        )
        for cell in matrix["cells"]
    ]


@pytest.fixture(scope="module")
def local(folder):
    shutil.copytree(CASES / "basics", folder / "cases" / "basics")
    (folder / "cases" / "asset.txt").touch()
    write_case(folder / "cases", "generated", "", triple("open('asset.txt')"))
    write_case(folder / "cases", "wrong", CALL.replace("6", "7"))
    write_case(folder / "cases", "aborts", "", triple("import os; os.abort()"))
    done = measure(folder, *PAIRS)
    assert {cell["verdict"] for cell in done.matrix["cells"]} == {
        "pass",
        "unexpected",
        "unpromised",
    }
    return essence(done.matrix)


def test_shards_of_pairs_merge_into_the_local_matrix(folder, local):
    for index in (1, 2, 3):
        done = tfmatrix(folder, "run", *PAIRS, "--shard", f"{index}/3", "--out", f"s{index}")
    assert done.code == 0
    assert "This shard has no cells" in done.out
    done = tfmatrix(folder, "collect", "s2", "s1")
    assert (done.code, essence(done.matrix)) == (1, local)
    assert "abort" in done.log("aborts", "save", id="aborts@2.15.1:cpu").lower()


def test_a_frozen_plan_is_followed_until_a_case_changes(folder, local, tmp_path):
    shutil.copytree(folder / "cases", tmp_path / "cases")
    listed = tfmatrix(tmp_path, "plan", *PAIRS, "--shards", "2", "--out", "p", "--json")
    assert [(s["shard"], s["readers"]) for s in json.loads(listed.out)["shards"]] == [
        ("1/2", ["2.8.0rc1"]),
        ("2/2", ["2.15.1"]),
    ]
    follow = ("run", "--plan", "p/plan.json", "--shard")
    done = tfmatrix(tmp_path, *follow, "2/2")
    assert essence(done.matrix) == [cell for cell in local if cell[0].endswith("2.15.1:cpu")]
    assert "--shard 1/2" in tfmatrix(tmp_path, *follow, "1/3").err
    assert tfmatrix(tmp_path, *follow, "1/2", "--tf", "2.15").code == 2
    (tmp_path / "cases" / "asset.txt").write_text("new")
    assert "generated" in tfmatrix(tmp_path, *follow, "1/2").err


@pytest.fixture(scope="module")
def cluster(local, tmp_path_factory):
    """Two workers, each with a cache and a working folder of its own."""
    root, processes = tmp_path_factory.mktemp("cluster"), {}

    def dask(name, *arguments):
        lend_environments(root / name / "cache")
        with (root / name / "log").open("w") as log:
            processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"],
                cwd=root / name,
                env=variables(TFMATRIX_CACHE=root / name / "cache"),
                stdout=log,
                stderr=log,
            )

    contact = root / "scheduler.json"
    try:
        listen = ("--port=0", "--dashboard-address=127.0.0.1:0")
        dask("scheduler", "scheduler", *listen, f"--scheduler-file={contact}")
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"), 60)
        address = json.loads(contact.read_text())["address"]
        for name in ("one", "two"):
            dask(name, "worker", address, "--nthreads=1", "--no-nanny", listen[1])
        with distributed.Client(address) as client:
            client.wait_for_workers(2, 60)
        yield address, root, processes
    finally:
        for process in processes.values():
            process.kill()
            process.wait()
        shutil.rmtree(root)


def test_a_cluster_gives_the_local_matrix_though_a_worker_is_killed(folder, local, cluster):
    address, root, processes = cluster
    host_cache = folder / "host-cache"
    with start(folder, "run", *PAIRS, "--scheduler", address, TFMATRIX_CACHE=host_cache) as host:
        printed = ""
        while "[2/" not in printed and host.poll() is None:
            printed += host.stdout.readline()
        victim = next(n for n in ("one", "two") if list(root.glob(f"{n}/cache/steps/*")))
        servers = psutil.Process(processes[victim].pid).children(recursive=True)
        processes[victim].kill()
        printed += host.communicate()[0]
    matrix = json.loads((folder / "results" / "latest" / "matrix.json").read_text())
    assert (host.returncode, essence(matrix)) == (1, local), printed
    assert len(re.findall(rf"/{len(local)}\] \S+@\S+: ", printed)) == len(local)
    assert not (host_cache / "venvs").exists()
    survivor = processes[{"one": "two", "two": "one"}[victim]]
    assert psutil.Process(survivor.pid).children() == []
    wait_until(lambda: not any(map(alive, servers)), 60)


def alive(process):
    with contextlib.suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_check_and_a_missing_gpu_on_a_cluster(cluster, tmp_path):
    address = cluster[0]
    models = export(tmp_path / "models", "2.15.1", dense=("dense", {}))
    done = tfmatrix(tmp_path, "check", models, "--tf", "2.8.0rc1,2.15.1", "--scheduler", address)
    assert [cell["verdict"] for cell in done.matrix["cells"]] == ["unexpected", "pass"], done
    arguments = ("--tf", "2.15.1", "--device", "gpu", "--scheduler", address)
    done = tfmatrix(tmp_path, "run", "basics/dense", *arguments, "--out", done.results)
    assert (done.code, set(done.outcomes("basics/dense").values())) == (3, {"unavailable"})


def test_a_hunt_on_a_cluster(cluster, tmp_path):
    arguments = ("--tf", "2.22.0", "--steps", "tflite", "--count", "56", "--scheduler", cluster[0])
    done = tfmatrix(tmp_path, "hunt", *arguments, "--json")
    assert [one["ops"] for one in json.loads(done.out)["findings"]] == [["transpose", "subtract"]]
    assert list(cluster[1].glob("*/cache/steps/*"))


def test_a_cluster_saves_every_model_before_it_reads_any(folder, local, tmp_path):
    """Otherwise a worker changes release for every few cells, and starts TensorFlow again."""
    lend_environments(tmp_path / "cache")
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            env={"TFMATRIX_CACHE": str(tmp_path / "cache")},
        ) as cluster,
        distributed.Client(cluster) as client,
        distributed.get_task_stream(client) as stream,
    ):
        done = tfmatrix(folder, "run", *PAIRS, "--scheduler", cluster.scheduler_address)
    assert essence(done.matrix) == local
    in_order = sorted(stream.data, key=lambda task: task["startstops"][0]["start"])
    kinds = (task["key"].partition("-")[0] for task in in_order)
    assert [kind for kind, _ in itertools.groupby(kinds)] == ["write", "measure"]


def test_a_cluster_that_starts_from_no_worker_gives_each_thread_a_slot(local, tmp_path):
    """Each case's export waits for the other's, so they pass only if they run at the same time."""
    for name, other in (("a", "b"), ("b", "a")):
        meet = f"""
            import os, time
            open("{tmp_path}/{name}.here", "w").close()
            while not os.path.exists("{tmp_path}/{other}.here"):
                time.sleep(0.1)
        """
        write_case(tmp_path / "cases", name, "steps: save\ntimeout: 90s\n", triple(meet))
    lend_environments(tmp_path / "cache")
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        env={"TFMATRIX_CACHE": str(tmp_path / "cache")},
    ) as cluster:
        cluster.adapt(minimum=0, maximum=1)
        asked = ("--tf=2.15.1", "--allow", ".", "--scheduler", cluster.scheduler_address)
        done = tfmatrix(tmp_path, "run", "cases", *asked)
    assert (done.code, bool(done.matrix["run"]["cpu"])) == (0, True), done
    assert done.matrix["run"]["isolation"] == "sandbox"
