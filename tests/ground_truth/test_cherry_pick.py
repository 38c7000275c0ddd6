"""A release engineer's day: a cherry-pick, built locally and tried before it is published."""

import json
import subprocess
import sys
import zipfile

from support import measure, tfmatrix
from tfmatrix.envs.cache import cache_root

CASE = "signatures/input_order"
FIXED_FILE = "tensorflow/python/saved_model/load_v1_in_v2.py"


def cherry_pick(folder, fixed):
    """The real 2.7.0 wheel, with the one file that the fix changed."""
    download = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--no-deps",
        "--dest",
        folder / "in",
    ]
    target = ["--python-version", "3.8", "--platform", "manylinux2010_x86_64"]
    subprocess.run([*download, *target, "tensorflow-cpu==2.7.0"], check=True)
    (original,) = (folder / "in").iterdir()
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(folder / original.name, "w") as new:
        for name in old.namelist():
            if not name.startswith("tensorflow/include/"):
                new.writestr(name, fixed if name == FIXED_FILE else old.read(name))
    return folder / original.name


def test_a_cherry_pick_is_told_from_the_release_that_it_fixes(tmp_path):
    done = measure(tmp_path, CASE, "--steps", "resave", "--tf", "2.7.0,2.7.1")
    assert [done.outcomes(CASE, reader=r)["resave"] for r in ("2.7.0", "2.7.1")] == ["error", "ok"]
    env_id = done.step(CASE, "save", reader="2.7.1")["environments"][0]
    (fixed,) = cache_root().glob(f"venvs/{env_id}/lib/*/site-packages/{FIXED_FILE}")
    wheel = cherry_pick(tmp_path, fixed.read_bytes())

    done = tfmatrix(tmp_path, "backports", CASE, "--tf", f"2.7.0,{wheel}", "--json", "--jobs", "1")
    (entry,) = json.loads(done.out)["entries"]
    assert (done.code, entry["status"], entry["first_bad"]) == (0, "landed", "2.7.0"), done
    assert entry["first_fixed"].startswith("2.7.0+")
    assert [seen["counts"] for seen in entry["measured"]] == [{"error": 8}, {"ok": 8}]
    assert not (tmp_path / "results" / "backports.json").exists()

    # The rest is answered from the cache.
    claimed = tfmatrix(tmp_path, "backports", CASE, "--tf", "2.7.0")
    assert claimed.code == 1
    assert "claimed but still failing" in claimed.out
    bisected = tfmatrix(tmp_path, "bisect", CASE, "--tf", f"2.7.0,{wheel}", "--json")
    (boundary,) = json.loads(bisected.out)["boundaries"]
    assert (boundary["before"], boundary["from"], boundary["to"]) == ("2.7.0", "error", "ok")
    assert "equal ends of a branch enclose no change" in bisected.err
