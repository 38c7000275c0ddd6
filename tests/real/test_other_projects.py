"""tfmatrix as another project has it: installed, started by `init`, in pytest and in its action."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml
from support import CALL, ROOT, export, tfmatrix, triple, variables, write_case
from tfmatrix.envs.index_settings import read_settings
from uv import find_uv_bin

TF = "2.15.1"


def execute(folder, *command, **more):
    return subprocess.run(
        command, cwd=folder, env=variables(**more), capture_output=True, text=True, check=False
    )


@pytest.fixture(scope="module")
def model(folder):
    return export(folder / "my models", TF, dense=("dense", {}))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_built_in_cases_and_check(source, model, tmp_path):
    def run(*command):
        done = execute(
            tmp_path,
            *command,
            UV_SYSTEM_CERTS=1,
            UV_DEFAULT_INDEX=read_settings().url,
            PYTHONPATH="",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    copy, uv = tmp_path / "copy", find_uv_bin()
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "tests", "latest", "logs"))
    if source == "wheel":
        run(uv, "build", "--wheel", "--out-dir", "dist", copy)
        (package,) = tmp_path.glob("dist/*.whl")
    else:
        git = ("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=")
        for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
            run(*git, *arguments)
        package = f"git+{copy.as_uri()}"
    run(uv, "venv", "--python", sys.executable, "env")
    run(uv, "pip", "install", "--python", "env", package)
    shutil.rmtree(copy)
    command = tmp_path / "env" / "bin" / "tfmatrix"
    assert "cases are valid" in run(command, "validate")
    assert "xla/text_encoder" in run(command, "run", "basics", "xla", "--tf", TF, "--steps", "load")
    stored = (tmp_path / "results" / "latest" / "matrix.json").read_text()
    assert f'"rerun": "tfmatrix run basics/dense --tf {TF} --backend venv --no-cache"' in stored
    assert "is safe" in " ".join(run(command, "check", model, "--tf", TF).split())
    run(command, "report", "results/check", "--out", "site")
    assert "Is the upgrade safe?" in (tmp_path / "site" / "index.html").read_text()


def test_init_writes_a_project_that_runs_and_overwrites_nothing(tmp_path):
    assert tfmatrix(tmp_path, "init").code == 0
    done = tfmatrix(tmp_path, "run", "--tf", TF)
    assert (done.code, list(done.outcomes("first").values())) == (0, ["ok"] * 4), done
    assert "matrix.yaml: this exists already" in tfmatrix(tmp_path, "init").err


def test_the_pytest_plugin(tmp_path):
    load, known = "steps: load\n", "expect: {step: load, outcome: mismatch, reason: On purpose.}\n"
    wrong = CALL.replace("6", "7")
    write_case(tmp_path, "passes", load + CALL)
    write_case(tmp_path, "wrong", load + wrong)
    write_case(tmp_path, "known", load + wrong + known)
    write_case(tmp_path, "mended", load + CALL + known)
    write_case(tmp_path, "ours", load, triple("1 / 0"))
    write_case(tmp_path, "too_new", load + "requires: {tf: 2.16..}\n")
    (tmp_path / "other.yaml").write_text("services: {}")
    inert = "import sys\ndef test(): assert 'tfmatrix.commands.run' not in sys.modules"
    (tmp_path / "test_inert.py").write_text(inert)

    def run(*arguments):
        return execute(tmp_path, sys.executable, "-m", "pytest", "-q", *arguments)

    assert "1 passed" in run().stdout
    asked = ("--tfmatrix", "--tfmatrix-tf", TF, "--ignore=test_inert.py")
    done = run(*asked, "--junitxml=out.xml")
    found = {
        test.get("name").partition("@")[0]: [child.get("type") or child.tag for child in test]
        for test in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    }
    assert found == {
        "passes": [],
        "wrong": ["failure"],
        "known": ["pytest.xfail"],
        "mended": ["failure"],
        "ours": ["error"],
        "too_new": ["pytest.skip"],
    }, done.stdout
    assert "1 passed, 1 xfailed" in run(*asked, "-n2", "-k", "passes or known").stdout
    write_case(tmp_path, "typo", "stepz: load\n")
    assert "typo.yaml:3: unknown key 'stepz'" in run(*asked).stdout


def test_the_actions_script(model, tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    (_, install, step), given = action["runs"]["steps"], {"models": f"{model}\n", "tf": TF}
    inputs = {
        name: given.get(name, about.get("default")) for name, about in action["inputs"].items()
    }
    env = {key: inputs[value.split(".")[1].split()[0]] for key, value in step["env"].items()}
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_PATH": "path", "GITHUB_ACTION_PATH": ROOT}
    done = execute(tmp_path, "bash", "-ec", install["run"], PYTHON=sys.executable, **runner)
    assert done.returncode == 0, done.stderr
    path = os.pathsep.join([(tmp_path / "path").read_text().strip(), os.environ["PATH"]])
    done = execute(
        tmp_path, "bash", "-ec", step["run"], GITHUB_STEP_SUMMARY="job.md", PATH=path, **env
    )
    assert done.returncode == 0, done.stderr
    assert "is safe" in (tmp_path / "job.md").read_text()


def test_version_and_shell_completion(tmp_path):
    command = shutil.which("tfmatrix", path=os.path.dirname(sys.executable))
    assert execute(tmp_path, command, "--version").stdout.startswith("tfmatrix, version ")
    typed = {
        "_TFMATRIX_COMPLETE": "bash_complete",
        "COMP_WORDS": "tfmatrix run --wr",
        "COMP_CWORD": 2,
    }
    assert execute(tmp_path, command, **typed).stdout == "plain,--writer\n"
