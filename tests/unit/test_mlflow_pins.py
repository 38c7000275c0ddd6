"""An MLflow folder's pins are read as pip and conda read them."""

import json
import shutil

import h5py
import pytest
import yaml
from support import ROOT
from tfmatrix.commands.init import init
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.mlflow import read_pins

MODEL = ROOT / "tests" / "formats" / "1" / "cases" / "archived" / "asset"
BUILDS = ("[and-cuda]", "-cpu", "_gpu", "-macos", "-intel", "-aarch64")
LINES = [
    *((f"tensorflow{build}==2.15.1", "2.15.1") for build in BUILDS),
    ("TensorFlow [and-cuda] == 2.15.1  # serves it", "2.15.1"),
    ("tensorflow==2.15.1 --hash=sha256:00 --hash=sha256:11", "2.15.1"),
    ("tensorflow==2.15.1+nv24.3", "2.15.1"),
    ("tensorflow===2.16.0rc0", "2.16.0rc0"),
    ("tensorflow==2.20", "2.20.0"),
    ("tensorflow==2.10.*", "2.10"),
    ("tensorflow~=2.15.0", "2.15"),
    ("tensorflow>=2.15,<2.16", "2.15"),
    ("tensorflow-macos==2.13.0; sys_platform == 'darwin'", "2.13.0"),
    *((f"tensorflow{rest}", None) for rest in ("", "~=2.15", "==2.*", ">=2.15", "<2.16", "==x")),
    ("tensorflow>=2.14,<2.16", None),
    ("tensorflow-text==2.15.0", None),
    ("# tensorflow==2.15.1", None),
]


def pins(folder, **files):
    for name, text in files.items():
        ending = ".yaml" if name in ("conda", "python_env") else ".txt"
        (folder / (name + ending)).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_pins(folder)[:2]


@pytest.mark.parametrize(("line", "pinned"), LINES)
def test_a_requirement_gives_its_pin_in_either_file(tmp_path, line, pinned):
    conda = yaml.safe_dump({"dependencies": ["python=3.11.4", "pip", {"pip": ["mlflow", line]}]})
    assert pins(tmp_path, conda=conda) == (pinned, None)
    assert pins(tmp_path, conda="", requirements=f"mlflow==3.1\n-e .\n{line}\n") == (pinned, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_continued_lines(tmp_path, encoding, newline):
    def encoded(text):
        return text.replace("\n", newline).encode(encoding)

    conda = "dependencies:\n- pip:\n  - keras==3.4.1\n"
    locked = "tensorflow==2.16.2 \\\n  --hash=sha256:00 \\\n  --hash=sha256:11\n  # via a\n"
    assert pins(tmp_path, conda=encoded(conda), requirements=encoded(locked)) == ("2.16.2", "3.4.1")


@pytest.mark.parametrize(
    ("package", "pinned"),
    [
        ("tensorflow=2.15.1", "2.15.1"),
        ("tensorflow=2.10", "2.10"),
        ("tensorflow 2.15.*", "2.15"),
        ("tensorflow==2.15", "2.15.0"),
        ("conda-forge::tensorflow-gpu=2.15.0=cuda120py311_0", "2.15.0"),
        ("tensorflow>=2.15", None),
    ],
)
def test_condas_own_packages(tmp_path, package, pinned):
    assert pins(tmp_path, conda=f"dependencies:\n- {package}\n")[0] == pinned


@pytest.mark.parametrize(("python", "pinned"), [("3.8.10", "2.13.1"), ("3.10", "2.15.1")])
def test_markers_are_evaluated_for_linux_and_the_models_python(tmp_path, python, pinned):
    lines = """\
tensorflow-intel==2.10.0; platform_system == "Windows"
tensorflow==2.13.1; python_version < "3.9"
tensorflow==2.15.1; python_version >= "3.9" --hash=sha256:00
"""
    assert pins(tmp_path, requirements=lines, conda=f"dependencies: [python={python}]")[0] == pinned
    assert pins(tmp_path, conda="", python_env=f"python: {python}")[0] == pinned


def test_included_files_count_and_requirements_come_before_conda(tmp_path):
    found = pins(
        tmp_path,
        requirements="tensorflow\ntf-keras==2.16.0\nkeras>=3\n-c constraints.txt\n-r gone.txt\n",
        constraints="-r requirements.txt\ntensorflow==2.16.2\n",
        conda="dependencies: [tensorflow=2.15.1]",
    )
    assert found == ("2.16.2", None)


@pytest.mark.parametrize(
    "conda", ["[", "- a", "dependencies:", "dependencies: [{pip: {a: b}}, []]"]
)
def test_a_senseless_conda_file_pins_nothing(tmp_path, conda):
    assert pins(tmp_path, conda=conda, requirements="keras==3.4") == (None, "3.4.0")


def test_the_pins_stand_beside_the_true_writer(tmp_path):
    shutil.copytree(MODEL, tmp_path / "data" / "model")
    pins(tmp_path, requirements="tensorflow==2.22.0\nkeras==3.16.0\n")
    (tmp_path / "MLmodel").touch()
    bare, packed = (find_models([path], tmp_path).models[0].outline for path in (MODEL, tmp_path))
    assert (packed.pinned_tf, packed.pinned_keras) == ("2.22.0", "3.16.0")
    assert packed.written_by == bare.written_by != "2.22.0"


@pytest.mark.parametrize(
    ("line", "baseline"), [("tensorflow~=2.12.0", None), ("keras==2.12.0", None), ("numpy", "2.10")]
)
def test_init_guesses_no_baseline_for_a_pinned_model(tmp_path, line, baseline):
    (folder := tmp_path / "ml").mkdir()
    with h5py.File(folder / "model.h5", "w") as file:
        file.attrs.update(model_config=json.dumps({"config": {}}), keras_version="2.10.0")
    pins(folder, requirements=line)
    (folder / "MLmodel").touch()
    init(tmp_path)
    entry = yaml.safe_load((tmp_path / "matrix.yaml").read_text())["models"]["ml"]
    assert entry.get("baseline") == baseline
