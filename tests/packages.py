"""Tiny wheels, indexes of them on disk and on loopback, and environments that use those."""

import base64
import contextlib
import functools
import hashlib
import os
import ssl
import subprocess
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from support import ROOT
from tfmatrix.config.project import load_project
from tfmatrix.model.progress import Progress
from tfmatrix.run.runner import Machine, open_runner


class Notes(Progress):
    def __init__(self):
        self.said = []

    def note(self, text):
        self.said.append(text)


@contextlib.contextmanager
def environments_with(folder, monkeypatch):
    """Gives a function that opens the environments of a cache in `folder`, with some variables."""
    with contextlib.ExitStack() as stack:

        def environments(**variables):
            for name, value in {"TFMATRIX_CACHE": folder / "cache", **variables}.items():
                monkeypatch.setenv(name, str(value))
            notes = Notes()
            runner = stack.enter_context(open_runner(load_project(ROOT), Machine("venv"), notes))
            return runner.environments, notes.said

        yield environments


def add_wheel(folder, name, version, content=None):
    """The wheel installs `NAME.txt`, which holds its version or else `content`."""
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.txt", content or version)
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


def simple_index(wheels, root):
    """Write a page for each project in `wheels`, with a relative link to its one file."""
    for wheel in list(wheels.glob("*.whl")):
        folder = root / wheel.name.partition("-")[0].replace("_", "-")
        folder.mkdir(parents=True)
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        link = f"{os.path.relpath(wheel, folder)}#sha256={digest}"
        (folder / "index.html").write_text(f'<a href="{link}">{wheel.name}</a>')


def authority(folder):
    """Make `authority.pem`, and an `index.pem` for loopback that it has signed."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256"
    leaf = "-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    for name, more in (
        ("authority", "-addext keyUsage=keyCertSign"),
        ("index", f"-CA authority.pem -CAkey authority.key {leaf}"),
    ):
        files = f"-keyout {name}.key -out {name}.pem -subj /CN={name}-{folder.name}"
        command = f"openssl req -x509 {key} -nodes -days 2 {files} {more}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


class Files(SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.paths.append(self.path)
        login = self.server.login
        if login and self.headers["Authorization"] != f"Basic {base64.b64encode(login).decode()}":
            return self.send_error(401)
        return super().send_head()

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def listening(handler, certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.paths, server.host = [], f"127.0.0.1:{server.server_port}"
        server.url = f"{'https' if certificate else 'http'}://{server.host}/"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def served(folder, certificate=None, login=""):
    with listening(functools.partial(Files, directory=folder), certificate) as server:
        server.login = login.encode()
        yield server
