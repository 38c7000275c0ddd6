"""The worked example of CONTRIBUTING.md and a changed package, each applied to a copy of it."""

import json
import re
import secrets
import shutil
import textwrap

import pytest
from support import CALL, ROOT, tfmatrix, write_case

TF = ("--tf", "2.15.1", "--backend", "venv")
BLOCK = re.compile(r"```\w+\n +# (\S+)\n(.*?) *```", re.DOTALL)


@pytest.fixture
def package(tmp_path):
    shutil.copy(ROOT / "matrix.yaml", (copy := tmp_path / "copy").mkdir() or copy)
    shutil.copytree(ROOT / "harness", copy / "harness", ignore=shutil.ignore_patterns("*.pyc"))
    return copy


def test_a_runtime_takes_two_modules_and_a_line(package, tmp_path):
    *modules, (registry, line) = BLOCK.findall((ROOT / "CONTRIBUTING.md").read_text())
    assert (len(modules), len(line.splitlines())) == (2, 1)
    for name, code in modules:
        (package / name).write_text(textwrap.dedent(code))
    last = '    "tensorflow:CUSTOM",\n'
    (package / registry).write_text((package / registry).read_text().replace(last, line + last))

    def run(*arguments):
        asked = (*TF, "--runtime", "onnx=1.20.1", "--no-cache")
        return tfmatrix(tmp_path, *arguments, *asked, PYTHONPATH=package / "harness")

    write_case(tmp_path / "cases", "right", "steps: onnx\n" + CALL)
    write_case(tmp_path / "cases", "wrong", "steps: onnx\n" + CALL.replace("6", "7"))
    done = run("run", "cases")
    assert [done.step(name, "onnx")["outcome"] for name in ("right", "wrong")] == [
        "ok",
        "mismatch",
    ], done
    assert done.cell("right")["id"] == "right[onnx=1.20.1]@2.15.1:cpu"
    answer = json.loads(run("check", ROOT / "examples" / "forecast", "--json").out)
    assert (answer["answer"], "ONNX Runtime 1.20.1" in answer["sentence"]) == ("safe", True), answer


def test_comments_keep_every_cell_and_a_raised_version_marks_its_own(package, tmp_path):
    def run(*arguments):
        return tfmatrix(tmp_path, "run", "cases", *TF, *arguments, PYTHONPATH=package / "harness")

    # The inputs are new each time, so that no cached result of an earlier test run fits.
    calls = f"calls: [{{inputs: {{x: {{generate: uniform, seed: {secrets.randbits(31)}}}}}}}]\n"
    write_case(tmp_path / "cases", "loaded", "steps: load\n" + calls)
    write_case(tmp_path / "cases", "compiled", "steps: jit_compile\n" + calls)
    assert run("--out", "first").code == 0
    for module in package.rglob("*.py"):
        module.write_text(module.read_text() + "# a comment\n")
    cached = run().matrix["cells"]
    assert {step.get("cached") for cell in cached for step in cell["steps"]} == {True}
    resumed = run("--resume", "first")
    assert "2 of 2 cells are reused." in resumed.err
    assert [cell["notes"] for cell in resumed.matrix["cells"]] == [[], []]

    declared = package / "harness" / "tfmatrix" / "runtimes" / "tensorflow.py"
    declared.write_text(declared.read_text() + "JIT_COMPILE = replace(JIT_COMPILE, version=99)\n")
    resumed = run("--resume", "first")
    assert [resumed.cell(name)["notes"] for name in ("loaded", "compiled")] == [[], ["outdated"]]
    again = run()
    assert (
        again.step("loaded", "load").get("cached"),
        again.step("compiled", "jit_compile").get("cached"),
    ) == (True, None)
