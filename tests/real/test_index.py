"""The command against a small package index on loopback."""

import base64
import contextlib
import json
import os
import threading
import time
import zipfile
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import ROOT, tfmatrix, write_case
from tfmatrix.envs.cache import Cache
from tfmatrix.envs.index import Index
from tfmatrix.errors import Fault
from tfmatrix.model.progress import Progress

LINUX = "manylinux2014_x86_64"
UNSET = dict.fromkeys(("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"), "")


def wheel(name, version, python="cp311", platform=LINUX, days=100, **more):
    filename = f"{name}-{version}-{python}-{python}-{platform}.whl"
    uploaded = f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"
    return {"filename": filename, "url": filename, "hashes": {}, "upload-time": uploaded, **more}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.strip("/").split("/")[-1]
        self.server.requests.append(name)
        self.server.logins.add(self.headers["Authorization"])
        if name.endswith(".whl"):
            return self.send(200, "application/zip", self.server.wheel)
        files = self.server.projects.get(name)
        page = json.dumps({"meta": {"api-version": "1.0"}, "name": name, "files": files})
        status = self.server.status or (200 if files else 404)
        return self.send(status, "application/vnd.pypi.simple.v1+json", page.encode())

    def do_HEAD(self):
        self.send(200, "application/zip", b"")

    def send(self, status, kind, content):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        with contextlib.suppress(OSError):
            while self.server.trickling:
                self.wfile.write(b" ")
                time.sleep(0.05)
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def index(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.logins = [], None, set()
    server.wheel, server.trickling = b"", False
    server.projects = {
        "tensorflow-cpu": [
            wheel("tensorflow_cpu", "2.15.0"),
            wheel("tensorflow_cpu", "2.15.1", yanked=True),
            wheel("tensorflow_cpu", "2.15.2", platform="win_amd64"),
            wheel("tensorflow_cpu", "2.15.3", python="cp36"),
            wheel("tensorflow_cpu", "2.20.0", python="cp399"),
        ],
        "tensorflow": [wheel("tensorflow", "2.16.0rc0")],
        "tf-nightly-cpu": [wheel("tf_nightly_cpu", "2.17.0.dev1")],
        "tf-nightly": [wheel("tf_nightly", "2.17.0.dev2", days=9)],
    }
    server.url = f"http://me:s3cret@127.0.0.1:{server.server_port}/simple/"
    write_case(tmp_path, "a")

    def run(*arguments, **more):
        settings = {"UV_DEFAULT_INDEX": server.url, "TFMATRIX_CACHE": tmp_path / "cache", **more}
        return tfmatrix(tmp_path, "run", "a.yaml", *arguments, **settings)

    server.run = run
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.trickling = False
    server.shutdown()


def planned(done):
    return [line.split("@")[1].split(":")[0] for line in done.out.splitlines() if "@" in line]


def test_tags_yanks_and_both_distributions_decide_what_exists(index):
    done = index.run("--tf", "2.15,2.16.0rc0,nightly", "--dry-run")
    assert planned(done) == ["2.15.0", "2.16.0rc0", "2.17.0.dev2"]
    assert "2.17.0.dev2" in done.err
    assert "9 days" in done.err


def test_a_yanked_release_comes_only_by_name_and_with_a_warning(index):
    done = index.run("--tf", "2.15.1", "--dry-run")
    assert planned(done) == ["2.15.1"]
    assert "2.15.1 was yanked" in done.err


def test_a_release_that_does_not_exist_exits_2(index):
    done = index.run("--tf", "2.15.2")
    assert done.code == 2
    assert "2.15.0, 2.15.1, 2.16.0rc0" in done.err


def test_the_index_is_taken_from_pips_settings(index, tmp_path):
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index.url}\n")
    done = index.run("--tf", "latest", "--dry-run", PIP_CONFIG_FILE=tmp_path / "pip.conf", **UNSET)
    assert planned(done) == ["2.20.0"]


@pytest.mark.parametrize("name", ["uv.toml", "pyproject.toml"])
def test_a_named_index_of_uvs_takes_its_credentials_from_variables(index, tmp_path, name):
    table = "index" if name == "uv.toml" else "tool.uv.index"
    url = index.url.replace("me:s3cret@", "")
    (tmp_path / name).write_text(f'[[{table}]]\nname = "my-own"\nurl = "{url}"\ndefault = true\n')
    login = {"UV_INDEX_MY_OWN_USERNAME": "me", "UV_INDEX_MY_OWN_PASSWORD": "s3/c@ret"}
    done = index.run("--tf", "latest", "--dry-run", **login, **UNSET, UV_CONFIG_FILE="")
    assert planned(done) == ["2.20.0"]
    assert index.logins == {"Basic " + base64.b64encode(b"me:s3/c@ret").decode()}


@pytest.mark.parametrize(
    ("variable", "text"),
    [("PIP_CONFIG_FILE", "[global]\nme s3cret\n"), ("UV_CONFIG_FILE", "\nindex-url = s3cret\n")],
)
def test_settings_that_cannot_be_read_are_not_passed_over(index, tmp_path, variable, text):
    (tmp_path / "settings").write_text(text)
    done = index.run("--tf", "latest", "--dry-run", **{variable: tmp_path / "settings"})
    assert done.code == 2
    assert done.err[:11] == "settings:2:"
    assert "s3cret" not in done.err


@pytest.mark.parametrize("status", [429, 500])
def test_a_failing_index_gets_bounded_retries_and_then_the_cached_list(index, tmp_path, status):
    index.status = status
    down = index.run("--tf", "2.15", "--dry-run")
    assert down.code == 3
    assert len(index.requests) == 4
    assert f"HTTP {status}" in down.err
    assert "s3cret" not in down.err
    index.status = None
    index.run("--tf", "2.15", "--dry-run")
    for path in (tmp_path / "cache" / "index").iterdir():
        os.utime(path, (0, 0))
    index.status = 403
    stale = index.run("--tf", "2.15", "--dry-run")
    assert planned(stale) == ["2.15.0"]
    assert "using the list of" in stale.err


def test_an_index_that_is_down_is_one_message(index):
    index.shutdown()
    index.server_close()
    done = index.run("--tf", "2.15")
    assert done.code == 3
    assert done.err.count("\n") == 2
    assert "ConnectionError" in done.err


def test_an_index_that_trickles_is_given_up(index, tmp_path, monkeypatch):
    index.trickling = True
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
    monkeypatch.setattr("tfmatrix.envs.index.DEADLINE_SECONDS", 1)
    with contextlib.closing(Cache(tmp_path / "cache")) as cache, pytest.raises(Fault) as caught:
        Index(cache, Progress()).wheels("tensorflow")
    assert "cannot list tensorflow" in str(caught.value)


@pytest.mark.parametrize("words", ["Hash mismatch", "uv failed"])
def test_a_bad_wheel_breaks_cells_and_leaks_no_credentials(index, tmp_path, words):
    index.projects["tensorflow-cpu"] = [wheel("tensorflow_cpu", "2.15.9")]  # with no known lock
    if words == "Hash mismatch":
        with zipfile.ZipFile(tmp_path / "wheel", "w") as archive:
            info = "tensorflow_cpu-2.15.9.dist-info"
            about = "Metadata-Version: 2.1\nName: tensorflow-cpu\nVersion: 2.15.9\n"
            archive.writestr(f"{info}/METADATA", about)
            archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n")
            archive.writestr(f"{info}/RECORD", "")
        index.wheel = (tmp_path / "wheel").read_bytes()
    index.projects["tensorflow-cpu"][0]["hashes"] = {"sha256": "0" * 64}
    done = index.run("--tf", "2.15")
    assert (done.code, set(done.outcomes("a").values())) == (3, {"broken"})
    assert words in done.step("a", "save")["message"]
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"s3cret" in text for text in [*written, done.out.encode(), done.err.encode()])


@pytest.mark.parametrize("time", [None, "2026-12-01T00:00:00Z"])
def test_an_unknown_release_on_an_index_without_true_times_is_warned_of(index, time):
    """Some mirrors give the time at which they fetched a file."""
    index.projects["tensorflow-cpu"].append(wheel("tensorflow_cpu", "2.15.9"))
    for file in index.projects["tensorflow-cpu"]:
        file["upload-time"] = time
    assert (
        "TensorFlow 2.15.9 gets its dependencies as they are today" in index.run("--tf", "2.15").err
    )


def test_a_missing_python_says_which_and_how(index):
    done = index.run("--tf", "2.20")
    assert done.code == 3
    assert "`pyenv install 3.99`" in done.step("a", "save")["message"]


def test_a_gpu_cell_without_a_gpu_is_unavailable_before_any_download(index):
    done = index.run("--tf", "2.15", "--device", "gpu", CUDA_VISIBLE_DEVICES="")
    assert (done.code, done.cell("a")["verdict"]) == (3, "skipped")
    assert set(done.outcomes("a").values()) == {"unavailable"}
    assert sorted(index.requests) == ["tensorflow", "tensorflow-cpu"]


def test_a_profile_gains_both_sides_of_each_backport(index, tmp_path):
    ledger = json.loads((ROOT / "results" / "backports.json").read_text())
    ledger["entries"] = [{**ledger["entries"][0], "last_bad": "2.15.0", "first_fixed": "2.16.0rc0"}]
    (tmp_path / "ledger.json").write_text(json.dumps(ledger))
    (tmp_path / "matrix.yaml").write_text("profiles: {mine: {tf: latest, ledger: ledger.json}}\n")
    assert planned(index.run("--profile", "mine", "--dry-run")) == ["2.15.0", "2.16.0rc0", "2.20.0"]


def test_a_profile_gains_what_its_included_profiles_include_even_in_a_circle(index, tmp_path):
    write_case(tmp_path / "cases", "b")
    (tmp_path / "matrix.yaml").write_text(
        "profiles:\n"
        "  a: {tf: latest, include: b}\n"
        "  b: {tf: 2.15.0, include: [a, c]}\n"
        "  c: {tf: 2.16.0rc0, include: b}\n"
    )
    settings = {"UV_DEFAULT_INDEX": index.url, "TFMATRIX_CACHE": tmp_path / "cache"}
    found = planned(tfmatrix(tmp_path, "run", "--profile", "a", "--dry-run", **settings))
    assert sorted(found) == ["2.15.0", "2.16.0rc0", "2.20.0"]


def test_the_next_plan_of_the_nightly_profile_has_a_new_iree_and_an_old_plan_keeps_its_own(
    index, tmp_path
):
    def publish(version, *names):
        for name in names:
            index.projects.setdefault(name, []).append(wheel(name.replace("-", "_"), version))

    def night(number):
        settings = {"UV_DEFAULT_INDEX": index.url, "TFMATRIX_CACHE": tmp_path / f"cache{number}"}
        done = tfmatrix(
            tmp_path, "plan", "iree", "--profile", "nightly", "--out", number, **settings
        )
        assert done.code == 0, done
        cells = json.loads((tmp_path / str(number) / "plan.json").read_text())["cells"]
        earlier = tfmatrix(tmp_path, "run", "--plan", 1, "--dry-run", **settings)
        assert earlier.code == 0, earlier
        return {cell["runtimes"]["iree"] for cell in cells if cell["reader"] >= "2.16"}

    both = ("iree-base-compiler", "iree-base-runtime")
    publish("3.15.0", *both)
    publish("3.17.0", both[0])  # half a release is none
    assert night(1) == {"3.15.0"}
    publish("3.16.0", *both)
    assert night(2) == {"3.16.0"}
    done = index.run("--tf", "2.20.0", "--runtime", "iree=3.15..latest", "--dry-run")
    assert [line.partition("@")[0] for line in done.out.splitlines()[:-1]] == [
        "a[iree=3.15.0]",
        "a[iree=3.16.0]",
    ]
    assert "IREE release 3.17.0" in index.run("--tf", "2.20.0", "--runtime", "iree=3.17.0").err
    unused = index.run("--tf", "2.20.0", "--steps", "load", "--runtime", "iree=latest")
    assert (unused.code, "no selected case" in unused.err) == (2, True)


def test_a_branch_that_the_ledger_knows_to_be_flaky_is_repeated(index, tmp_path):
    ledger = json.loads((ROOT / "results" / "backports.json").read_text())
    flaky = next(entry for entry in ledger["entries"] if entry["status"] == "flaky")
    ledger["entries"] = [flaky | {"case": "a", "branch": "2.15"}]
    (tmp_path / "ledger.json").write_text(json.dumps(ledger))
    case = (tmp_path / "a.yaml").read_text()
    (tmp_path / "b.yaml").write_text(case + "expect: {step: load, outcome: flaky, reason: Luck.}\n")
    (tmp_path / "c.yaml").write_text(case)
    profile = "{tf: [2.15.0, 2.20.0], cases: [a.yaml, b.yaml, c.yaml], ledger: ledger.json}"
    (tmp_path / "matrix.yaml").write_text(f"profiles: {{mine: {profile}}}\n")
    settings = {"UV_DEFAULT_INDEX": index.url, "TFMATRIX_CACHE": tmp_path / "cache"}
    tfmatrix(tmp_path, "plan", "--profile", "mine", "--out", "plan", **settings)
    cells = json.loads((tmp_path / "plan" / "plan.json").read_text())["cells"]
    assert len(cells) == 6
    repeats = {cell["id"]: cell["repeats"] for cell in cells if "repeats" in cell}
    assert repeats == {"a@2.15.0:cpu": 8, "b@2.15.0:cpu": 8}
    assert tfmatrix(tmp_path, "run", "--plan", "plan", "--dry-run", **settings).code == 0
