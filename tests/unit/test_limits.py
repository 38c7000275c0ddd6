"""A file past a limit is refused by name. `nox -s fuzz` tries these and more at their full size."""

import os
import signal
import time
from pathlib import Path

import bombs
import psutil
import pytest
import samples
from support import tfmatrix
from tfmatrix.commands.inspect import inspect
from tfmatrix.config.sources import find_modules
from tfmatrix.datasets.given import Splitter, Wishes
from tfmatrix.datasets.table import Takes
from tfmatrix.errors import BadInput
from tfmatrix.formats import guard, protos, requirements
from tfmatrix.formats.discovery import find_models
from tfmatrix.results.answers import CheckOptions
from tfmatrix.results.folder import read_matrix
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.given import read_inputs
from tfmatrix.usermodels.request import Selection
from tfmatrix.worker.formats import keras_config, limits
from tfmatrix.worker.messages import TensorSpec

HDF5 = samples.hdf5(model_config=samples.SEQUENTIAL)


def check(path):
    models = find_models([path], path.parent).models
    return find_entry_points(
        models, Selection((path,), (), (), CheckOptions()), lambda: path.parent
    )


def feed(path):
    takes, splitter = Takes({"x": TensorSpec("float32")}), Splitter(Wishes(), lambda: path.parent)
    return [splitter.split(dataset, takes) for dataset in read_inputs(path)]


def refusal(name, folder):
    """The message for one of the files in `bombs`, and the words that it must hold."""
    _, words = bombs.plant(name, folder)
    readers = [
        (bombs.MODELS, inspect),
        (bombs.CHECKED, check),
        (bombs.INPUTS, feed),
        (bombs.MODULES, lambda path: find_modules([path.name], folder)),
        (bombs.RESULTS, read_matrix),
    ]
    (read,) = (read for names, read in readers if name in names)
    with pytest.raises(BadInput) as caught:
        read(path := folder / Path(name).parts[0])
    assert path.name in caught.value.problems[0].where
    return str(caught.value), words


@pytest.mark.parametrize("member", ["config", "metadata"])
def test_a_large_part_of_a_keras_file_exits_2_and_names_the_limit(tmp_path, member):
    (tmp_path / "big.keras").write_bytes(samples.keras(**{member: bombs.spaces(65)}))
    capped = ("sh", "-c", 'ulimit -v 2000000; exec "$@"', "sh")
    done = tfmatrix(tmp_path, "inspect", "big.keras", under=capped)
    assert done.code == 2
    assert done.err == f"big.keras: its {member}.json is over the limit of 64 MB\n"


@pytest.mark.parametrize(
    "name",
    """deep.keras array.h5 circle.data link.data names.tflite vector.tflite deep.pb deep.pbtxt
    deeper_than_binary.pbtxt results.pbtxt nodes/saved_model.pb bomb.tar.gz aliases/conda.yaml
    large/requirements.txt header.npy deep.npy product.npy shape.npz deep.json deep.jsonl
    length.tfrecord deep.py nested.json""".split(),
)
def test_a_bomb_is_refused_with_its_file_and_cause(tmp_path, name):
    message, words = refusal(name, tmp_path)
    assert words in message


@pytest.mark.parametrize("name", ["heap.h5", "calls/saved_model.pbtxt", "words.pbtxt"])
def test_endless_work_is_stopped(tmp_path, monkeypatch, name):
    monkeypatch.setattr(guard, "MAX_SECONDS", 0.3)
    assert "over the limit of 0.3 seconds" in refusal(name, tmp_path)[0]


@pytest.mark.parametrize(
    ("module", "limit", "name", "data", "words"),
    [
        (keras_config, "MAX_JSON_BYTES", "m.h5", HDF5, "model_config"),
        (limits, "MAX_JSON_VALUES", "m.keras", samples.keras(), "2 JSON values"),
        (protos, "MAX_TEXT_BYTES", "m.pbtxt", samples.GRAPH.encode(), "its text"),
    ],
    ids=["attribute", "values", "text"],
)
def test_a_sound_file_is_refused_only_past_the_limit(
    tmp_path, monkeypatch, module, limit, name, data, words
):
    (tmp_path / name).write_bytes(data)
    assert inspect(tmp_path / name).models
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(BadInput, match="over the limit of 2") as caught:
        inspect(tmp_path / name)
    assert words in str(caught.value)


def test_a_chain_of_requirements_files_has_an_end(tmp_path):
    for number in range(requirements.MAX_INCLUDED + 1):
        (tmp_path / f"{number or 'requirements'}.txt").write_text(f"-r {number + 1}.txt")
    (tmp_path / "MLmodel").touch()
    with pytest.raises(BadInput, match="limit of 100 requirements files"):
        inspect(tmp_path)


def test_a_bomb_in_a_folder_is_passed_over_and_the_rest_is_read(tmp_path):
    bombs.plant("names.tflite", tmp_path)
    (tmp_path / "sound.tflite").write_bytes(samples.tflite())
    found = inspect(tmp_path)
    assert [model.model for model in found.models] == ["sound.tflite"]
    assert ["flatbuffer items" in other.message for other in found.passed_over] == [True]


def test_a_reader_that_fills_the_memory_is_stopped_and_a_variable_allows_more(monkeypatch):
    def hoard():
        return len([b"x" * (1 << 20) for _ in range(900)])

    before = psutil.Process().children()
    monkeypatch.setattr(guard, "MAX_MEMORY", 8 << 20)
    with pytest.raises(guard.Refused, match=r"(?s)^a: .* 8 MB of memory.*TFMATRIX_READ_SCALE=4"):
        guard.run("a", hoard)
    assert psutil.Process().children() == before
    monkeypatch.setenv("TFMATRIX_READ_SCALE", "2")
    with pytest.raises(guard.Refused, match="16 MB of memory"):
        guard.run("a", hoard)
    monkeypatch.setenv("TFMATRIX_READ_SCALE", "0")
    with pytest.raises(BadInput, match="TFMATRIX_READ_SCALE: '0' is not"):
        guard.run("a", hoard)


def test_a_reader_that_crashes_is_bad_input_and_a_bug_is_not():
    with pytest.raises(guard.Refused, match=r"^a: it has crashed its reader \(Killed"):
        guard.run("a", lambda: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(ZeroDivisionError) as caught:
        guard.run("a", lambda: 1 / 0)
    assert "in <lambda>" in caught.value.__notes__[0]


def test_a_reader_that_ends_between_two_polls_has_not_crashed(monkeypatch):
    real = psutil.Process.memory_info

    def late(process):
        if process.pid == os.getpid():
            return real(process)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        raise psutil.ZombieProcess(process.pid)

    monkeypatch.setattr(psutil.Process, "memory_info", late)
    assert guard.run("a", lambda: time.sleep(0.1) or "read") == "read"
