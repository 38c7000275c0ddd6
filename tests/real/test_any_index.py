"""Locks from a mirror without upload times, and from indexes behind pip's network settings."""

import io
import json
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler

import pytest
from mirror import mirror
from packages import authority, environments_with, listening
from support import ROOT
from tfmatrix.envs.locks import BRINGS_CUDA
from tfmatrix.errors import Fault
from tfmatrix.model.records import locked_packages
from tfmatrix.model.release import TENSORFLOW, Extras, TensorFlowSpec, ToolSpec
from tfmatrix.model.versions import branch, parse_terms


@pytest.fixture
def opened(tmp_path, monkeypatch):
    with environments_with(tmp_path, monkeypatch) as environments:
        yield environments


@pytest.fixture(scope="module")
def undated():
    with mirror() as server:
        yield server


def test_a_known_release_resolves_nothing_and_gets_the_published_lock(opened, undated):
    environments, said = opened(UV_DEFAULT_INDEX=undated.url)
    undated.requests.clear()
    for name, python in (("1.15.5", "3.7"), ("2.8.4", "3.8"), ("2.15.1", "3.11")):
        (release,) = environments.resolve(parse_terms([name]))
        (published,) = ROOT.glob(f"results/locks/TensorFlow-{name}-????????.txt")
        assert environments.locks.get(TensorFlowSpec(release), python).text == published.read_text()
    assert (sorted(undated.requests), said) == (["tensorflow", "tensorflow-cpu"], [])


def test_every_gpu_lock_from_2_14_on_is_there(opened, undated):
    environments, said = opened(UV_DEFAULT_INDEX=undated.url)
    releases = environments.resolve(parse_terms(["2.14..2.21"]), everything=True)
    assert len(releases) > 25
    for release in releases:
        assert branch(release.version) >= BRINGS_CUDA
        packages = locked_packages(
            environments.locks.get(TensorFlowSpec(release, gpu=True), "3.11").text
        )
        assert any(name.startswith("nvidia-cudnn") for name in packages), release
    assert said == []


def test_added_packages_keep_the_releases_own_versions_and_the_lock_says_how(opened, undated):
    environments, said = opened(UV_DEFAULT_INDEX=undated.url)
    (release,) = environments.resolve(parse_terms(["2.15.1"]))
    alone, more = (
        environments.locks.get(TensorFlowSpec(release, Extras(packages)), "3.11").text
        for packages in ((), ("tomli",))
    )
    assert dict(locked_packages(more).items() - locked_packages(alone).items()).keys() == {"tomli"}
    assert "from an index without upload times" in more.splitlines()[1]
    assert "gives no true upload times" in said[0]


class Private(BaseHTTPRequestHandler):
    """An index with one package. As a proxy, it answers for whatever host it is asked for."""

    def do_GET(self):
        self.server.paths.append(self.path)
        name, kind = "ours-1.0-py3-none-any.whl", "application/vnd.pypi.simple.v1+json"
        if self.path.endswith(name):
            content = io.BytesIO()
            with zipfile.ZipFile(content, "w") as wheel:
                about = "Metadata-Version: 2.1\nName: ours\nVersion: 1.0\n"
                wheel.writestr("ours-1.0.dist-info/METADATA", about)
            return self.send("application/zip", content.getvalue())
        if not self.path.endswith("/ours/"):
            return self.send_error(404)
        files = [{"filename": name, "url": name, "hashes": {"sha256": "0" * 64}}]
        page = {"meta": {"api-version": "1.0"}, "name": "ours", "files": files}
        return self.send(kind, json.dumps(page).encode())

    def do_HEAD(self):
        self.send_error(405)

    def send(self, kind, content):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def lock_ours(environments):
    """Both we and uv ask the index."""
    assert len(environments.index.wheels("ours")) == 1
    spec = ToolSpec("ours", ("ours",), "3.11", date(2026, 1, 1), TENSORFLOW)
    return locked_packages(environments.locks.get(spec, "3.11").text)


@pytest.mark.parametrize("variable", ["UV_INDEX", "PIP_EXTRA_INDEX_URL"])
def test_a_private_package_from_an_extra_index_without_times(opened, variable):
    with listening(Private) as extra:
        environments, _ = opened(**{variable: f"http://{extra.host}/simple"})
        (release,) = environments.resolve(parse_terms(["2.15.1"]))
        lock = environments.locks.get(TensorFlowSpec(release, Extras(("ours",))), "3.11")
    packages = locked_packages(lock.text)
    assert (packages["ours"], packages["numpy"], packages["keras"]) == ("1.0", "1.26.4", "2.15.0")


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return authority(tmp_path_factory.mktemp("certificates"))


@pytest.mark.parametrize("setting", ["cert = {}/authority.pem", "trusted-host = 127.0.0.1", ""])
def test_pips_certificate_settings(opened, certificates, tmp_path, setting):
    (tmp_path / "pip.conf").write_text(f"[global]\n{setting.format(certificates)}\n")
    with listening(Private, certificates / "index.pem") as index:
        address = f"https://{index.host}/simple"
        environments, _ = opened(
            UV_DEFAULT_INDEX=address, PIP_CONFIG_FILE=tmp_path / "pip.conf", PIP_CERT=""
        )
        if setting:
            assert lock_ours(environments) == {"ours": "1.0"}
        else:
            with pytest.raises(Fault, match="SSLError"):
                lock_ours(environments)


def test_pips_proxy(opened):
    with listening(Private) as proxy, listening(Private) as index:
        address = f"http://{index.host}/simple"
        environments, _ = opened(UV_DEFAULT_INDEX=address, PIP_PROXY=proxy.host)
        assert lock_ours(environments) == {"ours": "1.0"}
    assert index.paths == []
    assert proxy.paths.count(f"{address}/ours/") == 2
