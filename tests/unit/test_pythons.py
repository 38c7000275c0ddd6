"""Which interpreter an environment is built on."""

import contextlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import ROOT
from tfmatrix.envs import pythons
from tfmatrix.envs.cache import Cache
from tfmatrix.envs.pythons import Interpreter, Pythons
from tfmatrix.errors import Fault

MINOR = f"3.{sys.version_info.minor}"


@pytest.fixture
def new_run(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(cache="cache", uv=None):
            opened = stack.enter_context(contextlib.closing(Cache(tmp_path / cache)))
            index = SimpleNamespace(settings=SimpleNamespace(python_downloads=bool(uv)))
            return Pythons(opened, SimpleNamespace(uv=uv), index)

        yield start


def test_an_active_virtualenv_does_not_change_the_choice(new_run, tmp_path, monkeypatch):
    venv.create(tmp_path, symlinks=True)
    before = new_run().installed(MINOR)
    (tmp_path / "bin" / f"python{MINOR}").unlink()
    shutil.copy(before.path, tmp_path / "bin" / f"python{MINOR}")  # as `venv --copies` leaves it
    monkeypatch.setenv("PATH", f"{tmp_path}/bin", prepend=":")
    assert new_run("empty").installed(MINOR) == before


def test_the_first_choice_is_kept_whatever_the_path(new_run, tmp_path, monkeypatch):
    first, other = new_run().installed(MINOR), tmp_path / "other"
    (other / "bin").mkdir(parents=True)
    shutil.copy(first.path, other / "bin" / f"python{MINOR}")
    (other / "lib").symlink_to(first.path.parents[1] / "lib")
    monkeypatch.setenv("PATH", str(other / "bin"), prepend=":")
    assert new_run().installed(MINOR) == first
    assert new_run("empty").installed(MINOR).path.is_relative_to(other)
    shutil.rmtree(other)
    assert new_run("empty").installed(MINOR) == first


@pytest.fixture
def only_3_12(monkeypatch):
    """Returns a stand-in for uv, after which the Python that it was asked for is found too."""
    have = ["3.12"]

    def search(minor, earlier):
        return Interpreter(Path(f"/python{minor}"), f"{minor}.0") if minor in have else None

    monkeypatch.setattr(pythons, "_search", search)
    return lambda *arguments: have.append(arguments[-1])


def test_the_preferred_python_is_downloaded_before_another_is_taken(new_run, only_3_12):
    assert new_run().find(["3.12", "3.11"], "it").minor == "3.12"
    assert new_run(uv=only_3_12).find(["3.12", "3.11"], "it").minor == "3.11"


def test_a_failed_download_is_not_tried_by_the_next_run(new_run, only_3_12):
    def fail(*_):
        raise Fault("no network")

    assert new_run(uv=fail).find(["3.12", "3.11"], "it").minor == "3.12"
    assert new_run(uv=only_3_12).find(["3.12", "3.11"], "it").minor == "3.12"


def test_without_3_7_the_nearest_builds_and_uv_is_not_advised(new_run, only_3_12):
    found = new_run(uv=only_3_12)
    assert found.for_building("3.7") == Path("/python3.8")
    with pytest.raises(Fault, match=r"`pyenv install 3.7`\.$"):
        found.find(["3.7"], "it")


def test_the_oldest_python_can_compile_the_worker():
    """ruff and `ast` both let through some syntax that 3.7 refuses."""
    oldest = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob(
        "versions/3.7*/bin/python"
    )
    if (python := next(oldest, None)) is None:
        pytest.skip("pyenv has no Python 3.7")
    script = "import sys\nfor name in sys.argv[1:]: compile(open(name, 'rb').read(), name, 'exec')"
    files = (ROOT / "harness" / "tfmatrix" / "worker").rglob("*.py")
    done = subprocess.run(
        [python, "-c", script, *files], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
