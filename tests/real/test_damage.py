"""A killed host, a full disk and a rotten cache never make a cell wrong."""

import os
import shutil
import subprocess

import pytest
from kills import kill_and_go_on, measured
from support import CALL, lend_environments, measure, tfmatrix, triple, write_case
from tfmatrix.envs.cache import cache_root

TF = ("--tf", "2.15.1")
FILL = """\
import contextlib, os
with contextlib.suppress(OSError), open(os.environ["TMPDIR"] + "/ballast", "wb") as file:
    file.write(bytes(32 << 20))
"""


@pytest.fixture(scope="module")
def built(folder):
    """The usual cache has the environments after this."""
    write_case(folder, "a", "steps: [load, iree]\n" + CALL)
    done = measure(folder, "a.yaml", *TF)
    assert done.code == 0, done
    return measured(done)


@pytest.mark.long
def test_kills_lose_nothing(built, tmp_path):
    lend_environments(tmp_path / "cache")
    kill_and_go_on(tmp_path, TF, 5)


def on_a_small_disk(place, size, *then):
    """A prefix for a command, which then has a disk of its own at `place`."""
    place.mkdir()
    script = f'mount -t tmpfs -o size={size} small "$0" && {" && ".join([*then, ""])}exec "$@"'
    unshare = ["unshare", "--mount", *["--map-root-user"] * (os.getuid() != 0)]
    if subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this system lets this user make no mount namespace, as Ubuntu 24.04 does not")
    return [*unshare, "sh", "-c", script, place]


def test_a_full_cache_is_broken_even_when_the_step_hides_it(built, tmp_path):
    # A case that opens a file gets all the data beside it, so the lent locks must lie elsewhere.
    cases = tmp_path / "cases"
    write_case(cases, "before", "steps: load\n" + CALL, triple(FILL))
    write_case(cases, "hidden", "steps: load\n" + CALL, triple(after=FILL))
    write_case(cases, "later", "steps: load\n" + CALL)
    lend_environments(tmp_path / "lent")
    lent = sum(-(-file.stat().st_size // 4096) * 4096 for file in tmp_path.glob("lent/[ls]*/*"))
    under = on_a_small_disk(tmp_path / "cache", lent + (16 << 20), 'cp -a lent/* "$0"')
    done = measure(tmp_path, cases, *TF, under=under, TFMATRIX_CACHE=tmp_path / "cache")
    assert [
        (c["verdict"], c["steps"][0].get("message", "")[:16]) for c in done.matrix["cells"]
    ] == [
        ("unresolved", "the disk is full"),
        ("unresolved", "the disk is full"),
        ("pass", ""),
    ]
    assert done.code == 3


def test_no_room_for_an_environment_or_for_the_results(built, folder, tmp_path):
    under = on_a_small_disk(tmp_path / "cache", "16m")
    done = tfmatrix(folder, "run", "a.yaml", *TF, under=under, TFMATRIX_CACHE=tmp_path / "cache")
    assert (done.code, set(done.outcomes("a").values())) == (3, {"broken"})
    assert "the disk is full" in done.step("a", "save")["message"]

    under = on_a_small_disk(tmp_path / "out", "4k")
    done = tfmatrix(folder, "run", "a.yaml", *TF, "--out", tmp_path / "out", under=under)
    assert done.code == 3
    assert "the disk is full" in done.err


def test_every_kind_of_cached_file_is_made_again_when_it_rots(built, folder, tmp_path):
    cache = tmp_path / "cache"
    lend_environments(cache)
    shutil.copytree(cache_root() / "index", cache / "index", ignore=shutil.ignore_patterns(".*"))
    assert measured(tfmatrix(folder, "run", "a.yaml", *TF, TFMATRIX_CACHE=cache)) == built
    for path in cache.glob("steps/*/*.json"):  # still valid JSON, with another meaning
        path.write_text(path.read_text().replace('"ok', '"crash'))
    cut = [*cache.glob("index/*"), *cache.glob("locks/*"), *cache.glob("artifacts/*/*")]
    for path in filter(os.path.isfile, cut):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    for path in cache.glob("overlays/*/site/**/__main__.py"):
        path.write_text("def main(): raise ValueError('rot')")
    again = tfmatrix(folder, "run", "a.yaml", *TF, TFMATRIX_CACHE=cache)
    assert measured(again) == built
    assert not any(step.get("cached") for step in again.cell("a")["steps"])


def test_a_toolchains_wrong_flag_is_not_irees_failure(built, tmp_path):
    (tmp_path / "matrix.yaml").write_text("""\
toolchains:
  typo:
    readers: 2.15
    hosted_importer: iree-tools-tf==20231218.742
    packages: [iree-compiler==20231218.742, iree-runtime==20231218.742]
    python: 3.11
    as_of: 2023-12-26
    flags: --iree-execution-model=nonsense
""")
    write_case(tmp_path, "a", "steps: iree\n" + CALL)
    step = measure(tmp_path, "a.yaml", *TF).step("a", "iree")
    assert step["outcome"] == "broken", step
    assert "nonsense" in step["message"]
