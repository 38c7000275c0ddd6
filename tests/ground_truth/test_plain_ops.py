"""A script with nothing but TensorFlow must see the wrong answers that the op rows expect."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from packaging.version import Version
from support import CASES, load, tfmatrix
from tfmatrix.envs.cache import cache_root
from tfmatrix.judge.expectations import Point, applies

SCRIPT = Path(__file__).with_name("plain_ops.py")
#: Between them, these have each wrong answer of a final release, and lack each that was mended.
RELEASES = ["2.4.4", "2.10.1", "2.19.1", "2.22.0"]


@pytest.mark.parametrize("release", RELEASES)
def test_the_script_and_the_expectations_agree(tmp_path, release):
    done = tfmatrix(tmp_path, "run", "basics/dense", "--tf", release, "--backend", "venv")
    (environment,) = done.step("basics/dense", "save")["environments"]
    python = cache_root() / "venvs" / environment / "bin" / "python"
    variables = {**os.environ, "TF_ENABLE_ONEDNN_OPTS": "0"}
    seen = json.loads(subprocess.check_output([python, SCRIPT], env=variables))
    case, version = load(CASES / "ops" / "finite.yaml"), Version(release)
    rows = [dict(variant.labels) for variant in case.variants if version in variant.tf]
    compared = [one for one in seen if one["row"] in rows]
    assert len(compared) >= 25
    for one in compared:
        place = Point(one["step"], version, version, "cpu", one["row"])
        expected = any(e.outcome == "mismatch" and applies(e, place) for e in case.expectations)
        assert (one["wrong"] is not None) == expected, one
