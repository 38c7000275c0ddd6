"""Whose change it is, and which remedy is offered, with a made-up executor and index."""

import json
from dataclasses import replace

import fakes
import h5py
import pytest
from fakes import Executor, check, ended
from packaging.version import Version
from tfmatrix.model.records import EnvironmentRecord

#: What each release has in its lock.
LOCKS = {
    "2.15.1": {"keras": "2.15.0", "numpy": "1.26.4"},
    "2.21.0": {"keras": "3.13.0", "numpy": "2.1.0"},
    "2.22.0": {"keras": "3.16.0", "numpy": "2.4.0"},
}


def keras_file(folder, version):
    first = {"class_name": "InputLayer", "config": {"name": "x", "batch_shape": [None, 2]}}
    layers = [first, {"class_name": "Dense", "config": {"name": "y"}}]
    with h5py.File(folder / "m.h5", "w") as file:
        model = {"class_name": "Sequential", "config": {"layers": layers}}
        file.attrs.update(keras_version=version, model_config=json.dumps(model))
        file.attrs["training_config"] = '{"optimizer_config": {"class_name": "Adam"}}'
    return folder / "m.h5"


def inquired(folder, ending, baseline="2.21.0", **options):
    """`ending(step, releases)` says how a step ends with the releases that its cell has."""

    def record_of(cell, step):
        pins = dict(pin.split("==") for pin in cell.spec().extras.pins)
        packages = {"tensorflow": str(cell.reader), **LOCKS[str(cell.reader)], **pins}
        if cell.spec().extras.packages:
            packages["tf-keras"] = "2.22.0"
        lock = "".join(f"{name}=={version}\n" for name, version in packages.items())
        env = EnvironmentRecord(lock, "an environment", "venv", lock, {"python": "3.11.0"})
        releases = {name: Version(version) for name, version in packages.items()}
        compiles = getattr(cell.variant.options.get("keras_load"), "compile", True)
        how = ending(step, releases | {"compile": compiles})
        return replace(ended(how, "load"), environments=(env,))

    model, executor = keras_file(folder, LOCKS[baseline]["keras"]), Executor(folder, record_of)
    (answer,) = check(model, executor, baseline=baseline, **options).check.models
    return answer


@pytest.fixture(autouse=True)
def _index(monkeypatch):
    lines = {"keras": [f"3.{n}.0" for n in range(12, 17)], "numpy": [f"2.{n}.0" for n in range(5)]}
    monkeypatch.setattr(fakes, "RUNTIME_RELEASES", lines)


@pytest.mark.parametrize(
    ("package", "first", "good"),
    [("keras", "3.16.0", "3.15.0"), ("keras", "3.14.0", "3.13.0"), ("numpy", "2.3.0", "2.2.0")],
)
def test_the_first_bad_release_is_named_and_its_neighbour_is_the_pin(
    tmp_path, package, first, good
):
    found = inquired(
        tmp_path, lambda _, has: "mismatch" if has[package] >= Version(first) else "ok"
    )
    assert [(one.package, one.release, one.good) for one in found.blame] == [(package, first, good)]
    assert (found.remedy.packages, found.remedy.answer) == ((f"{package}=={good}",), "safe")


def test_tensorflow_is_blamed_only_when_holding_the_others_back_does_not_help(tmp_path):
    found = inquired(tmp_path, lambda _, has: "mismatch" if has["tensorflow"].minor > 21 else "ok")
    assert [(one.package, one.others) for one in found.blame] == [("tensorflow", None)]
    assert found.remedy is None


def test_a_trial_that_could_not_be_measured_rules_nothing_out(tmp_path):
    def ending(_, has):
        there = "mismatch" if has["numpy"].minor == 4 else "broken"
        return there if has["tensorflow"].minor > 21 else "ok"

    assert [(one.package, one.others) for one in inquired(tmp_path, ending).blame] == [
        ("tensorflow", ("numpy",))
    ]


def test_loading_without_the_optimizer_never_makes_training_safe(tmp_path):
    def ending(_, has):
        return (
            "error" if has["keras"].major > 2 and has["compile"] and "tf-keras" not in has else "ok"
        )

    found = inquired(tmp_path, ending, "2.15.1")
    assert [(one.title, one.answer, one.uses["predict"]) for one in found.remedies] == [
        ("compile=False", "unsafe", "safe"),
        ("tf_keras", "safe", "safe"),
    ]
    assert inquired(tmp_path, ending, "2.15.1", uses=("predict",)).remedy.title == "compile=False"


@pytest.mark.parametrize(
    ("before", "after", "asked", "uses"),
    [
        ("ok", "error", (), {"predict": "safe", "train": "unsafe"}),
        ("ok", "error", ("predict",), {"predict": "safe"}),
        ("ok", "broken", (), {"predict": "safe", "train": "unknown"}),
        ("broken", "broken", (), {"predict": "safe", "train": "unknown"}),
        ("constant", "constant", (), {"predict": "safe", "train": "unknown"}),
        ("error", "blocked", (), {"predict": "safe"}),
        ("error", "blocked", ("train",), {"train": "unknown"}),
    ],
)
def test_training_is_safe_only_if_it_was_shown_to_be(tmp_path, before, after, asked, uses):
    def ending(step, has):
        return "ok" if step != "train" else after if has["tensorflow"].minor > 21 else before

    found = inquired(tmp_path, ending, uses=asked)
    assert found.uses == uses
    assert (found.answer == "safe") == (set(uses.values()) == {"safe"})
