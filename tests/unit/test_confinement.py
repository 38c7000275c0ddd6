"""What the sandbox's rules do to each kind of system call, in a real process with no TensorFlow."""

import json
import os
import socket
import subprocess
import sys

import pytest
from tfmatrix.envs.backend import write_worker
from tfmatrix.worker.sandbox import landlock

#: Runs each snippet in a confined child, with the fork server's own monitor.
DRIVER = """\
import json, os, select, shutil, socket, subprocess, sys
from tfmatrix_worker import sandbox
from tfmatrix_worker.protocol import Sandbox, Start
from tfmatrix_worker.sandbox import landlock
from tfmatrix_worker.sandbox.monitor import Monitor
from tfmatrix_worker.sandbox.policy import server_policy

root, version, port, snippets = json.load(sys.stdin)
landlock.version = lambda: version
mine, inputs, found = f"{root}/mine", f"{root}/in/input", {}
job = Start("", None, folder=root, output=f"{root}/out/job/output")
policy = server_policy(Sandbox()).for_job(job)
for name, code in snippets.items():
    ours, theirs = socket.socketpair()
    if not (pid := os.fork()):
        os.chdir(f"{root}/out/job")
        sandbox.enter(policy, theirs)
        try:
            exec(code)
        except OSError:
            os._exit(13)
        os._exit(0)
    monitor = Monitor(sandbox.receive_listener(ours), policy)
    while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
        if select.select([monitor.fd], [], [], 0.005)[0]:
            monitor.answer()
    found[name] = os.waitstatus_to_exitcode(ended[1]), monitor.refusal
print(json.dumps(found))
"""
REFUSED = {
    "read": "open(f'{mine}/file').read()",
    "read through a link": "os.symlink(f'{mine}/file', 'link'); open('link').read()",
    "append": "open(f'{mine}/file', 'a')",
    "create": "open(f'{mine}/new', 'w')",
    "delete": "os.unlink(f'{mine}/file')",
    "move": "os.rename(f'{mine}/file', 'moved')",
    "truncate": "os.truncate(f'{mine}/file', 0)",
    "list": "os.listdir(mine)",
    "chmod": "os.chmod(f'{mine}/file', 0o777)",
    "chmod through a link": "os.symlink(f'{mine}/file', 'link2'); os.chmod('link2', 0o777)",
    "chown": "os.chown(f'{mine}/file', os.getuid(), -1)",
    "touch": "os.utime(f'{mine}/file', (1, 1))",
    "set an attribute": "os.setxattr(f'{mine}/file', 'user.a', b'b')",
    "write an input": "open(inputs, 'r+')",
    "truncate an input by opening it": "os.open(inputs, os.O_RDONLY | os.O_TRUNC)",
    "chmod an open input": "os.fchmod(os.open(inputs, os.O_RDONLY), 0o777)",
    "link an input to write it": "os.link(inputs, 'hard'); open('hard', 'w')",
    "write beside the job": "open('../other', 'w')",
    "read the server's variables": "open(f'/proc/{os.getppid()}/environ').read()",
    "read the server's memory": "open(f'/proc/{os.getppid()}/mem')",
    "read through the server's root": "open(f'/proc/{os.getppid()}/root{mine}/file')",
    "connect": "socket.create_connection(('127.0.0.1', port))",
    "fast open": "socket.socket().sendto(b'x', socket.MSG_FASTOPEN, ('127.0.0.1', port))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM)",
    "accept": "socket.create_server(('127.0.0.1', 0)).accept()",
    "a local socket": "socket.socket(socket.AF_UNIX).connect(f'{mine}/socket')",
    "a local datagram": "socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)",
    "in a subprocess": "subprocess.call(['cat', f'{mine}/file']) and open('/no/such/file')",
}
ALLOWED = {
    "read an input": "assert open(inputs).read() == 'input'",
    "copy with times and modes": "shutil.copytree(os.path.dirname(inputs), 'copy')",
    "chmod": "open('a', 'w'); os.chmod('a', 0o700); assert os.stat('a').st_mode & 0o777 == 0o700",
    "touch": "open('b', 'w'); os.utime('b', (5, 7)); assert os.stat('b').st_mtime == 7",
    "truncate": "open('c', 'w'); os.truncate('c', 3); assert os.stat('c').st_size == 3",
    "move between folders": "os.makedirs('d/e'); open('d/e/f', 'w'); os.rename('d/e/f', 'd/f')",
    "miss a file": "assert subprocess.call(['cat', f'{mine}/no'])",
    "look a user up": "subprocess.call(['id'], stdout=subprocess.DEVNULL)",
    "start Python": "subprocess.check_call([sys.executable, '-c', 'import ssl, sqlite3'])",
    "a pair of sockets": "a, b = socket.socketpair(); a.send(b'x'); assert b.recv(1) == b'x'",
    "its own status": "open('/proc/self/status').read(); open('/dev/null', 'w')",
    "a subprocess its own command": "subprocess.check_output(['cat', '/proc/self/cmdline'])",
}
NOTED = ("read", "read through a link", "list", "chmod", "connect")


@pytest.fixture(scope="module", params=[landlock.OLDEST_VERSION, landlock.version()])
def tried(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    write_worker(root / "in")
    (root / "in" / "input").write_text("input")
    (root / "out" / "job").mkdir(parents=True)
    (root / "mine").mkdir()
    (root / "mine" / "file").write_text("mine")

    def state():
        files = (*(root / "mine").iterdir(), root / "in" / "input")
        return {file: (file.stat().st_ctime_ns, file.stat().st_size) for file in files}

    snippets = REFUSED | {f"may {name}": code for name, code in ALLOWED.items()}
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as local:
        local.bind(os.fspath(root / "mine" / "socket"))
        local.listen()
        before = state()
        given = json.dumps([str(root), request.param, tcp.getsockname()[1], snippets])
        command = [sys.executable, "-B", "-c", DRIVER]
        printed = subprocess.check_output(
            command, input=given, text=True, env={"PYTHONPATH": str(root / "in")}, timeout=120
        )
    assert state() == before
    return json.loads(printed)


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused(tried, name):
    assert tried[name][0] == 13


@pytest.mark.parametrize("name", ALLOWED)
def test_it_works_and_is_not_taken_for_a_refusal(tried, name):
    assert tried[f"may {name}"] == [0, None]


def test_a_refusal_that_a_library_could_swallow_is_noted_with_its_flag(tried):
    flags = [tried[name][1].rpartition("add ")[2] for name in NOTED]
    assert flags == [*["--allow PATH"] * 4, "--allow-network"]
