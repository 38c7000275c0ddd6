"""One contract for both back ends, and what a container must add to it."""

import json
import os
import signal
import socket
import time
import uuid
from pathlib import Path

import psutil
import pytest
from support import CALL, CASES, measure, start, tfmatrix, triple, wait_until, write_case

TF = ("--tf", "2.10.0")
SAVE = "steps: save\n" + CALL
LOOK = """\
import json, os, socket, subprocess

def attempt(action):
    try:
        return action()
    except OSError:
        return "refused"

status = dict(line.strip().partition(":\\t")[::2] for line in open("/proc/self/status"))
print("SEEN", json.dumps({
    "variables": dict(os.environ),
    "script": attempt(lambda: subprocess.check_output(["f2py", "-v"], text=True)),
    "numpy": __import__("numpy").__version__,
    "stdin": __import__("sys").stdin.read(),
    "interfaces": attempt(lambda: [name for _, name in socket.if_nameindex()]),
    "secret": attempt(lambda: open(params["secret"]).read()),
    "root": "read-only" if os.statvfs("/").f_flag & os.ST_RDONLY else "writable",
    "uid": os.getuid(),
    "capabilities": int(status["CapBnd"], 16),
    "no_new_privileges": status["NoNewPrivs"],
}))
"""
FOR_EVER = """\
import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)
tf.function(lambda: tf.while_loop(lambda x: x >= 0.0, lambda x: [x * 0.5], [tf.ones([])]))()
"""
MISBEHAVIOUR = {
    "aborts": ("import os; os.abort()", "", "crash"),
    "spins_in_cpp": (FOR_EVER, "timeout: 3s\n", "timeout"),
    "segfaults": ("import ctypes; ctypes.string_at(0)", "", "crash"),
    "exits_quietly": ("import os; os._exit(0)", "", "crash"),
    "eats": (
        "hoard = []\nwhile True: hoard.append(b'x' * 2**24)",
        "memory: 600MB\n",
        "out_of_memory",
    ),
    "floods": (
        "import os\nfor _ in range(1000): os.write(1, b'@tfmatrix {}\\n' * 80_000)",
        "",
        "ok",
    ),
    "links_out": (
        "import os; os.makedirs(path); os.symlink('/etc/passwd', path + '/x')",
        "",
        "broken",
    ),
}
HANG = "import subprocess, time\nsubprocess.Popen(['sleep', %r], start_new_session=True)\n"


def sleepers(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]


def new_mark():
    return f"900.{uuid.uuid4().int % 10**9}"


def containers_of(engine, pid):
    found = engine.api.containers(all=True, filters={"label": "tfmatrix.owner"})
    return [c for c in found if f" {pid} " in c["Labels"]["tfmatrix.owner"]]


@pytest.fixture(scope="module", params=["venv", "docker"])
def backend(request):
    if request.param == "docker":
        request.getfixturevalue("engine")
    return request.param


@pytest.fixture(scope="module")
def run(backend, tmp_path_factory):
    folder, home = tmp_path_factory.mktemp(backend), Path.home() / f".tfmatrix-test-{uuid.uuid4()}"
    for name, (code, rest, _) in MISBEHAVIOUR.items():
        write_case(folder, name, SAVE + rest, triple(code))
    mark = new_mark()
    write_case(folder, "leaves_a_daemon", SAVE, triple(HANG % mark))
    kill = "import os; os.kill(os.getppid(), 9); time.sleep(9)"
    write_case(folder, "kills_its_parent", SAVE, triple(HANG % mark + kill))
    write_case(folder, "looks", SAVE + f"params: {{secret: '{home}'}}\n", triple(LOOK))
    theirs = [CASES / "basics", CASES / "xla" / "text_encoder.yaml"]
    home.write_text("planted")
    try:
        done = measure(folder, ".", *theirs, *TF, "--backend", backend, MY_TOKEN="s3cret")
    finally:
        home.unlink()
    done.mark = mark
    done.seen = json.loads(done.log("looks", "save").partition("SEEN ")[2].splitlines()[0])
    return done


@pytest.mark.parametrize("name", MISBEHAVIOUR)
def test_a_misbehaving_step_gets_the_right_outcome(run, name):
    assert run.outcomes(name) == {"save": MISBEHAVIOUR[name][2]}, run.cell(name)


def test_the_other_cells_are_unharmed(run, backend):
    assert list(run.outcomes("basics/dense").values()) == ["ok"] * 5
    step = run.step("xla/text_encoder", "jit_compile")
    assert (step["outcome"], step["signal"]) == ("crash", "SIGABRT")
    assert f"Back end: {backend}\n" in run.err
    assert {env["backend"] for env in run.matrix["environments"].values()} == {backend}


def test_a_crash_says_how_and_where(run):
    assert run.step("segfaults", "save")["signal"] == "SIGSEGV"
    assert "segfaults.py" in run.log("segfaults", "save")
    assert run.step("spins_in_cpp", "save")["phase"] == "export"


def test_output_is_bounded_and_children_are_ended(run):
    assert len(run.log("floods", "save")) < 300_000
    assert (run.outcomes("leaves_a_daemon"), sleepers(run.mark)) == ({"save": "ok"}, [])


def test_the_death_of_the_server_is_our_fault_and_leaves_no_daemon(run):
    assert (run.outcomes("kills_its_parent"), sleepers(run.mark)) == ({"save": "broken"}, [])


def test_a_step_whose_container_is_killed_runs_again(engine, tmp_path):
    mark = new_mark()
    write_case(tmp_path, "a", SAVE, triple(HANG % mark + "time.sleep(4)"))
    with start(tmp_path, "run", ".", *TF, "--backend", "docker") as host:
        wait_until(lambda: sleepers(mark) or host.poll() is not None)
        (container,) = containers_of(engine, host.pid)
        engine.api.kill(container["Id"])
        printed = host.communicate()[0]
    assert host.returncode == 0, printed
    assert "1 pass" in printed


def test_the_worker_gets_clean_variables_and_no_input(run):
    assert not {"MY_TOKEN", "PYTHONDONTWRITEBYTECODE"} & set(run.seen["variables"])
    assert run.seen["stdin"] == ""


def test_the_scripts_of_the_environments_packages_can_be_started(run):
    assert run.seen["script"].strip() == run.seen["numpy"]


def test_both_back_ends_confine(run, backend):
    seen = run.seen
    assert (seen["secret"], seen["no_new_privileges"]) == ("refused", "1")
    if backend == "docker":
        assert (seen["interfaces"], seen["root"], seen["capabilities"]) == (["lo"], "read-only", 0)
        assert seen["uid"] != 0


def test_what_a_step_wrote_belongs_to_the_caller(run):
    from tfmatrix.envs.cache import cache_root

    assert {path.stat().st_uid for path in cache_root().glob("artifacts/*/*")} == {os.getuid()}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_a_stopped_run(backend, engine, tmp_path, how):
    mark = new_mark()
    write_case(tmp_path, "a_quick", SAVE, triple(f"# {mark}"))
    write_case(tmp_path, "b_hangs", SAVE, triple(HANG % mark + "time.sleep(900)"))
    arguments = ("run", *TF, "--backend", backend, "--jobs", "1")
    with start(tmp_path, *arguments, ".") as host:
        wait_until(lambda: sleepers(mark) or host.poll())
        running = containers_of(engine, host.pid)
        if backend == "docker":  # one container has served both cells, within its limits
            (settings,) = [engine.api.inspect_container(c["Id"])["HostConfig"] for c in running]
            assert (settings["PidsLimit"], settings["Memory"]) == (4096, 9 << 30)
        if how == signal.SIGKILL:
            # A host that dies with unread messages resets the line, where another closes it.
            host.send_signal(signal.SIGSTOP)
            time.sleep(0.5)
        host.send_signal(how)
        time.sleep(0.02)
        host.send_signal(how)  # as `timeout` does
        printed = host.communicate(timeout=60)[0]
    if how == signal.SIGINT:
        assert (host.returncode, containers_of(engine, host.pid)) == (3, [])
        assert "2 cells: 1 unresolved, 1 pass." in printed
    wait_until(lambda: not sleepers(mark) and not containers_of(engine, host.pid), 30)
    assert tfmatrix(tmp_path, *arguments, "a_quick.yaml").step("a_quick", "save")["cached"]


def test_both_back_ends_install_one_lock_and_no_container_is_left(engine, tmp_path):
    write_case(tmp_path, "a", SAVE)
    write_case(tmp_path, "b", SAVE + "timeout: 3s\n", triple("while True: pass"))
    owner = {"tfmatrix.owner": f"{socket.gethostname()} {os.getpid()} long ago"}
    leftover = engine.containers.create("tfmatrix-base:3.8", ["true"], labels=owner)
    foreign = engine.containers.create("tfmatrix-base:3.8", ["true"])
    try:
        with start(tmp_path, "run", ".", *TF, "--backend", "docker", "--out", "docker") as host:
            host.communicate()
        remaining = {container["Id"] for container in engine.api.containers(all=True)}
    finally:
        foreign.remove()
    assert (host.returncode, containers_of(engine, host.pid)) == (1, [])
    assert leftover.id not in remaining
    assert foreign.id in remaining
    tfmatrix(tmp_path, "run", "a.yaml", *TF, "--backend", "venv", "--out", "venv")
    in_docker, in_venv = (
        [p.name for p in tmp_path.glob(f"{b}/locks/*")] for b in ("docker", "venv")
    )
    assert in_docker == in_venv != []


def test_an_image_or_interpreter_of_ones_own(run, backend, tmp_path):
    from tfmatrix.envs.cache import cache_root

    env_id = run.step("looks", "save")["environments"][0]
    if backend == "venv":
        own = f"python:{cache_root()}/venvs/{env_id}/bin/python"
    else:
        import docker

        client, own = docker.from_env(), f"image:tfmatrix-test:{env_id}"
        container = client.containers.create(run.matrix["environments"][env_id]["image"])
        container.commit("tfmatrix-test", env_id, changes="ENV PATH=/opt/tfmatrix/bin:/bin")
        container.remove()
    write_case(tmp_path, "a", "steps: load\n" + CALL)
    try:
        done = measure(tmp_path, "a.yaml", "--tf", own)
    finally:
        if backend == "docker":
            client.images.remove(own.removeprefix("image:"), noprune=True)
    assert done.code == 0, done
    assert done.cell("a")["reader"].startswith("2.10.0+")
    other = {"venv": "docker", "docker": "venv"}[backend]
    assert measure(tmp_path, "a.yaml", "--tf", own, "--backend", other).code == 2
