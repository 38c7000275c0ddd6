"""The command against a small package index on loopback."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import ROOT, tfmatrix, write_case

LINUX = "manylinux2014_x86_64"


def wheel(name, version, python="cp311", platform=LINUX, days=100, **more):
    filename = f"{name}-{version}-{python}-{python}-{platform}.whl"
    uploaded = f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"
    return {"filename": filename, "url": filename, "hashes": {}, "upload-time": uploaded, **more}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.strip("/").split("/")[-1]
        self.server.requests.append(name)
        files = self.server.projects.get(name)
        self.send_response(self.server.status or (200 if files else 404))
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.end_headers()
        page = {"meta": {"api-version": "1.0"}, "name": name, "files": files}
        self.wfile.write(json.dumps(page).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def index(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status = [], None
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
    server.shutdown()


def planned(done):
    return [line.split("@")[1].split(":")[0] for line in done.out.splitlines() if "@" in line]


def test_tags_yanks_and_both_distributions_decide_what_exists(index):
    done = index.run("--tf", "2.15,2.16.0rc0,nightly", "--dry-run")
    assert planned(done) == ["2.15.0", "2.16.0rc0", "2.17.0.dev2"]
    assert "The newest nightly, 2.17.0.dev2, is 9 days old." in done.err


def test_a_yanked_release_comes_only_by_name_and_with_a_warning(index):
    done = index.run("--tf", "2.15.1", "--dry-run")
    assert (planned(done), "2.15.1 was yanked" in done.err) == (["2.15.1"], True)


def test_a_release_that_does_not_exist_exits_2(index):
    done = index.run("--tf", "2.15.2")
    assert (done.code, "The nearest are 2.15.0, 2.15.1, 2.16.0rc0" in done.err) == (2, True)


def test_the_index_is_taken_from_pips_settings(index, tmp_path):
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index.url}\n")
    unset = dict.fromkeys(("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"), "")
    done = index.run("--tf", "latest", "--dry-run", PIP_CONFIG_FILE=tmp_path / "pip.conf", **unset)
    assert planned(done) == ["2.20.0"]


def test_a_failing_index_gets_bounded_retries_and_then_the_cached_list(index, tmp_path):
    index.status = 503
    down = index.run("--tf", "2.15", "--dry-run")
    assert (down.code, len(index.requests), "HTTP 503" in down.err) == (3, 4, True)
    assert "s3cret" not in down.err
    index.status = None
    index.run("--tf", "2.15", "--dry-run")
    for path in (tmp_path / "cache" / "index").iterdir():
        path.write_text(json.dumps({**json.loads(path.read_text()), "time": 0}))
    index.status = 403
    stale = index.run("--tf", "2.15", "--dry-run")
    assert (planned(stale), "using the list of" in stale.err) == (["2.15.0"], True)


def test_an_index_that_cannot_deliver_breaks_cells_and_leaks_no_credentials(index, tmp_path):
    done = index.run("--tf", "2.15")
    assert (done.code, set(done.outcomes("a").values())) == (3, {"broken"})
    written = [path.read_bytes() for path in done.results.rglob("*") if path.is_file()]
    assert not any(b"s3cret" in text for text in [*written, done.out.encode(), done.err.encode()])


def test_no_upload_times_is_said_and_not_guessed(index):
    del index.projects["tensorflow-cpu"][0]["upload-time"]
    assert "gives no upload time" in index.run("--tf", "2.15").step("a", "save")["message"]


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
