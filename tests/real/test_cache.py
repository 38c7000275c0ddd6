"""The cache never lies, and keeps to its budget."""

import contextlib
import json
import uuid
from dataclasses import replace

import pytest
from support import CALL, ROOT, Done, start, tfmatrix, triple, wait_until, write_case
from tfmatrix.config.project import load_project
from tfmatrix.envs.backend import Launch, write_worker
from tfmatrix.envs.cache import Cache, cache_root
from tfmatrix.envs.environments import Environments
from tfmatrix.files import read_cached_json, write_cached_json
from tfmatrix.model.progress import Progress

STEPS = "steps: [save, load]\n"
WAITS = """\
import os, time
open(params["at"], "w").close()
while os.path.exists(params["at"]): time.sleep(0.1)
"""


def reran(done, case):
    return [step["step"] for step in done.cell(case)["steps"] if not step.get("cached")]


def test_exactly_the_affected_steps_run_again(tmp_path):
    names = ("same", "comment", "module", "asset", "input", "limit", "damaged", "stamp", "faulty")
    for name in names:
        # The model is new each time, so that no earlier run's results fit.
        code = triple(
            "import helper; open('asset.txt').read()" + "; 1 / 0" * (name == "faulty"),
            f"text = '{uuid.uuid4()}' + helper.TEXT + open('asset.txt').read()\n"
            "open(path + '/id', 'w').write(text)",
        )
        write_case(tmp_path / name, name, STEPS + CALL, code)
        (tmp_path / name / "helper.py").write_text("TEXT = 'a'")
        (tmp_path / name / "asset.txt").write_text(name)
    arguments = ("run", ".", "--tf", "2.15.1", "--jobs", "1")
    first = tfmatrix(tmp_path, *arguments)
    assert all(reran(first, name) == ["save", "load"] for name in names)

    def append(name, text):
        (tmp_path / name).write_text((tmp_path / name).read_text() + text)

    append("same/same.yaml", "links: [x]\nexpect: {step: load, tf: 2.1, outcome: crash}\n")
    append("comment/comment.py", "# the model's bytes stay the same\n")
    append("module/helper.py", " + 'b'")
    append("asset/asset.txt", "more")
    append("limit/limit.yaml", "timeout: 5m\n")
    path = tmp_path / "input" / "input.yaml"
    path.write_text(path.read_text().replace("[1, 2]", "[2, 2]").replace("[3, 6]", "[6, 6]"))
    for mark in cache_root().glob("artifacts/*/id"):
        if mark.read_text().endswith("damaged"):
            (mark.parent / "saved_model.pb").write_bytes(b"rot")
        if mark.read_text().endswith("stamp"):
            (mark.parent / "fingerprint.pb").write_bytes(b"rot")
    second = tfmatrix(tmp_path, *arguments)
    both = ["save", "load"]
    assert {name: reran(second, name) for name in names} == {
        "same": [],
        "comment": ["save"],
        "module": both,
        "asset": both,
        "input": ["load"],
        "limit": both,
        "damaged": ["save"],
        "stamp": ["save"],
        "faulty": both,
    }
    assert [cell["case"] for cell in second.matrix["cells"] if cell["verdict"] != "pass"] == [
        "faulty"
    ]


@pytest.mark.long
def test_two_runs_share_a_new_cache_and_results_outlive_their_environments(tmp_path):
    settings = {"TFMATRIX_CACHE": tmp_path / "cache"}
    write_case(tmp_path, "a", STEPS + CALL)
    arguments = ("run", "a.yaml", "--tf", "2.4.4")
    hosts = [start(tmp_path, *arguments, **settings) for _ in range(2)]
    printed = "".join(host.communicate()[0] for host in hosts)
    assert [host.returncode for host in hosts] == [0, 0], printed
    assert printed.count("TensorFlow 2.4.4: installing") == 1
    assert len(list(tmp_path.glob("results/latest/previous/matrix-*.json"))) == 1

    (listed,) = json.loads(tfmatrix(tmp_path, "envs", "--json", **settings).out)["environments"]
    # TensorFlow would still import, and then fail in its own code. The write reaches uv's copy too.
    installed = next(tmp_path.glob(f"cache/venvs/{listed['id']}/lib/*/site-packages"))
    with (installed / "tensorflow/python/saved_model/save.py").open("a") as file:
        file.write("\n_build_meta_graph = None\n")
    mended = tfmatrix(tmp_path, *arguments, "--no-cache", **settings)
    assert mended.code == 0, mended
    assert "installing" in mended.err

    (path,) = tmp_path.glob("cache/locks/*.json")
    write_cached_json(path, read_cached_json(path) + "# resolved otherwise\n")
    write_case(tmp_path, "b", f"{STEPS}{CALL}params: {{at: {tmp_path}/gate}}\n", triple(WAITS))
    with start(tmp_path, "run", ".", "--tf", "2.4.4", "--allow=.", **settings) as host:
        wait_until(lambda: (tmp_path / "gate").exists() or host.poll() is not None)
        pruned = tfmatrix(tmp_path, "envs", "prune", "--all", **settings).out
        (tmp_path / "gate").unlink()
        relocked = Done(host.wait(), host.stdout.read(), "", tmp_path)
    assert "Removed TensorFlow 2.4.4" in pruned
    assert "Kept TensorFlow 2.4.4" in pruned
    assert (relocked.code, reran(relocked, "a")) == (0, ["save", "load"]), relocked

    # Room for one environment only: the writer must leave before the reader comes.
    tight = {**settings, "TFMATRIX_CACHE_BUDGET": "800MB"}
    pair = tfmatrix(
        tmp_path, "run", "a.yaml", "--writer", "2.4.4", "--tf", "2.3.4", "--no-cache", **tight
    )
    assert pair.code == 0, pair
    assert pair.err.index("Evicted TensorFlow 2.4.4") < pair.err.index("2.3.4: installing")

    assert (
        "Removed TensorFlow 2.3.4" in tfmatrix(tmp_path, "envs", "prune", "--all", **settings).out
    )
    cached = tfmatrix(tmp_path, *arguments, "--allow=.", **settings)
    assert (cached.code, reran(cached, "a"), list(tmp_path.glob("cache/venvs/*"))) == (0, [], [])


@pytest.mark.parametrize("backend", ["venv", "docker"])
def test_an_environment_in_use_is_never_evicted(backend, engine, tmp_path):
    project = replace(load_project(ROOT), cache_budget=1)
    spec = project.toolchains["2023-12"].spec  # the smallest real environment
    spec = replace(spec, packages=(*spec.packages, "six"))
    with contextlib.closing(Cache(tmp_path / "cache")) as cache:
        environments = Environments(cache, project, backend, Progress())
        env, installed = environments.define(spec), environments.installed
        launch = Launch(tmp_path / "in", tmp_path / "out", {}, 1 << 30)
        write_worker(launch.inbox)
        launch.outbox.mkdir()
        with environments.running(env, launch):
            assert installed.make_room() == []
            assert installed.stamps()[0].size > 100 << 20
        assert [stamp.id for stamp in installed.make_room()] == [env.id]
        assert not environments.backend(backend).exists(env)
        if backend == "docker":  # an image of the user's under one of our names is not ours
            engine.images.get("tfmatrix-base:3.11").tag(*env.image.split(":"))
            environments.backend(backend).remove(env.id)
            assert env.image in engine.images.get(env.image).tags
            engine.images.remove(env.image)
            assert not engine.volumes.list(filters={"name": env.id})
