"""The action's first script, on a runner where Python is not in the place it was built for."""

import os
import subprocess

import pytest
import yaml
from support import ROOT

#: Starts only with its `lib` folder on the path, as do the programs of its virtualenv.
PYTHON = """\
#!/bin/sh
case ":$LD_LIBRARY_PATH:" in *":{lib}:"*) ;; *) exit 127 ;; esac
case "$2" in
  venv) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
  pip) cp "$0" "$(dirname "$0")/tfmatrix" ;;
  *) printf '%s\\n' "$LD_LIBRARY_PATH" "$@" ;;
esac
"""


@pytest.mark.parametrize("jobs_own", [[], ["/opt/cuda/lib64"]])
def test_the_command_gets_its_pythons_libraries_and_the_job_does_not(tmp_path, jobs_own):
    lib, python = tmp_path / "tool cache" / "lib", tmp_path / "tool cache" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(PYTHON.format(lib=lib))
    python.chmod(0o755)
    runner = {
        "PATH": os.environ["PATH"],
        "PYTHON": python,
        "RUNNER_TEMP": tmp_path / "runner's temp",
        "GITHUB_ACTION_PATH": ROOT,
        "GITHUB_PATH": tmp_path / "path",
        "GITHUB_ENV": tmp_path / "env",
    }
    install = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][1]["run"]
    subprocess.run(["bash", "-ec", install], env=runner, check=True)
    later = {
        "PATH": os.pathsep.join([(tmp_path / "path").read_text().strip(), os.environ["PATH"]]),
        "LD_LIBRARY_PATH": ":".join(jobs_own),
    }
    said = subprocess.check_output(["tfmatrix", "check", "my models"], env=later, text=True)
    assert said.splitlines() == [":".join([str(lib), *jobs_own]), "check", "my models"]
    assert not (tmp_path / "env").exists()
