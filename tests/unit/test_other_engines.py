"""Docker engines that the tests' machine lacks, as a stand-in that speaks the Engine API."""

import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from tfmatrix.envs.backend import Launch
from tfmatrix.envs.docker import pulling
from tfmatrix.envs.docker.container import confined
from tfmatrix.envs.docker.engine import Engine
from tfmatrix.envs.docker.layers import add_parents, started_by
from tfmatrix.errors import Fault
from tfmatrix.run.runner import _slots


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        answers = {
            "version": {"ApiVersion": "1.47"},
            "info": self.server.info,
            "containers/json": [],
            "containers/new/json": {"Id": "new"},
            "images/one/json": {"Id": "one", "Size": 400},
            "images/one/history": [{"Size": 1200}, {"Size": 0}, {"Size": 100}],
        }
        self.send(answers[urlsplit(self.path).path.strip("/").removeprefix("v1.47/")])

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "/images/create" in self.path:
            error = self.server.pulls.pop(0)
            failure = {"errorDetail": {"message": error}, "error": error}
            return self.send({"status": "Pulling fs layer"}, failure if error else {"status": "OK"})
        self.server.created = json.loads(body)
        return self.send({"Id": "new"})

    def send(self, *messages):
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for text in (*(json.dumps(message) + "\n" for message in messages), ""):
            self.wfile.write(f"{len(text):x}\r\n{text}\r\n".encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.info = {}
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(pulling, "PAUSES", (0, 0))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_pull_is_tried_again(server):
    server.pulls = ["unexpected EOF", "toomanyrequests: slow down", None]
    pulling.pull(Engine(), "python:3.11-slim", "")
    assert server.pulls == []


@pytest.mark.parametrize(
    ("error", "attempts", "words"),
    [
        ("unexpected EOF", 3, "could not be pulled in 3 attempts: unexpected EOF"),
        ("manifest unknown", 1, "could not be pulled: manifest unknown"),
        ("write /var/lib/docker/x: no space left on device", 1, "engine's disk is full"),
    ],
)
def test_a_failed_pull_says_why(server, error, attempts, words):
    server.pulls = [error] * 3
    with pytest.raises(Fault, match=words):
        pulling.pull(Engine(), "python:3.11-slim", "")
    assert 3 - len(server.pulls) == attempts


@pytest.mark.parametrize(
    ("option", "as_root", "namespace"),
    [("seccomp", False, None), ("rootless", True, None), ("userns", False, "host")],
)
def test_a_container_runs_as_whoever_owns_its_folders(server, tmp_path, option, as_root, namespace):
    server.info = {"SecurityOptions": [f"name={option}"]}
    confined(Engine(), "one", ["true"], Launch(tmp_path, tmp_path, {}, 1 << 30))
    assert (server.created["User"] == "0:0") is as_root
    assert server.created["HostConfig"].get("UsernsMode") == namespace


def test_a_gpu_container_keeps_its_compiled_kernels(server, tmp_path):
    (kernels := tmp_path / "kernels").mkdir()
    confined(Engine(), "one", ["true"], Launch(tmp_path, tmp_path, {}, 1 << 30, "GPU-1", kernels))
    settings = server.created["HostConfig"]
    (target,) = [one["Target"] for one in settings["Mounts"] if one["Source"] == str(kernels)]
    assert f"CUDA_CACHE_PATH={target}" in server.created["Env"]
    assert "graphics" in settings["DeviceRequests"][0]["Capabilities"][0]


@pytest.mark.parametrize(
    ("status", "size"),
    [
        (["Backing Filesystem", "extfs"], 400),
        (["driver-type", "io.containerd.snapshotter.v1"], 1700),
    ],
)
def test_the_containerd_store_keeps_layers_packed_and_unpacked(server, status, size):
    server.info = {"DriverStatus": [status]}
    engine = Engine()
    assert engine.bytes_on_disk(engine.image("one")) == size


def test_jobs_fit_the_memory_of_dockers_virtual_machine():
    backend = SimpleNamespace(capacity=lambda: (64, 3 << 30))
    assert _slots(SimpleNamespace(backend_name="docker", backend=lambda _: backend)) == 1


def test_every_folder_of_a_layer_has_an_entry_that_all_may_enter(tmp_path):
    with tarfile.open(tmp_path / "layer.tar", "w") as archive:
        add_parents(archive, ["/opt/a/b", "bin/sh"])
        modes = {entry.name: entry.mode for entry in archive.getmembers()}
    assert modes == dict.fromkeys(("bin", "opt", "opt/a"), 0o755)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (b"#!/home/a/python3.8\nimport x\n", b"#!/new\nimport x\n"),
        (
            b"#!/bin/sh\n'''exec' '/a b/python' \"$0\" \"$@\"\n' '''\nimport x\n",
            b"#!/new\nimport x\n",
        ),
        (b"#!/bin/sh\npython x\n", None),
        (b"\x7fELF\n#!python", None),
    ],
)
def test_a_script_in_an_image_names_the_images_interpreter(script, expected):
    assert started_by("/new", script) == (expected or script)
