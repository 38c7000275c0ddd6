"""Whose fault a failure is. An exception's frames are made up here, as TensorFlow's would be."""

import errno
import os
import signal

import pytest
from tfmatrix.worker.process.blame import Ending, classify, excuse_for_ending

SOURCE = """
class Tensor:
    def __getattr__(self, name):
        raise AttributeError(name)

def fail(error):
    raise error

def restore():
    None.add_slot

def layer(units, **options):
    raise TypeError("Keyword argument not understood")
"""
TF = {"__name__": "tensorflow.python.ops"}
exec(compile(SOURCE, "/env/site-packages/tensorflow/ops.py", "exec"), TF)
FOLDERS = {"case": "/in/case", "model": "/in"}


def outcome_of(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except Exception as error:
        return classify(error, FOLDERS)[0]
    raise AssertionError("it did not fail")


@pytest.mark.parametrize(
    "error",
    [
        *(OSError(n, os.strerror(n)) for n in (errno.EFBIG, errno.ENOSPC, errno.EMFILE)),
        RuntimeError("variables.data; File too large [Op:SaveV2]"),
        RuntimeError("OOM when allocating tensor"),
        MemoryError(),
        ConnectionRefusedError(),
        Exception("URL fetch failure on http://127.0.0.1:1/w"),
        RuntimeError("libdevice not found at ./libdevice.10.bc"),
        RuntimeError("Failed to launch ptxas"),
        RuntimeError("DNN library is not found"),
        RuntimeError("cudaSetDevice() on GPU:0 failed"),
        RuntimeError("vocab_en.txt; No such file or directory"),
        ImportError("tf_keras"),
    ],
    ids=repr,
)
def test_what_the_machine_refuses_is_broken_even_in_tensorflows_frames(error):
    assert outcome_of(TF["fail"], error) == "broken"


@pytest.mark.parametrize(
    "error",
    [ValueError("Shapes must be equal rank"), RuntimeError("/in/model/variables; No such file")],
    ids=repr,
)
def test_tensorflows_own_refusal_is_an_error(error):
    assert outcome_of(TF["fail"], error) == "error"


def test_a_mistake_on_the_cases_line_is_broken_and_the_same_deeper_down_is_an_error():
    assert outcome_of(getattr, TF["Tensor"](), "shpae") == "broken"
    assert outcome_of(TF["layer"]) == "broken"
    assert outcome_of(TF["layer"], 4, activaton="relu") == "broken"
    assert outcome_of(TF["restore"]) == "error"


@pytest.mark.parametrize(
    ("ending", "excused"),
    [
        (Ending("timeout", "call"), False),
        (Ending("timeout", "call", starved=True), True),
        (Ending("timeout", "export", connected=True), True),
        (Ending("timeout", "call", log="CUDA kernels will be jit-compiled from PTX"), True),
        (Ending("out_of_memory", "load"), False),
        (Ending("out_of_memory", "compare"), True),
        (Ending("crash", None), True),
        (Ending("crash", "compile", signal=signal.SIGSEGV), False),
        (Ending("crash", "export", signal=signal.SIGXFSZ), True),
        (Ending("crash", "call", signal=signal.SIGSEGV, limits=["ulimit -v"]), True),
        (Ending("crash", "call", last_words="Check failed: rank", limits=["ulimit -v"]), False),
        (Ending("crash", "call", last_words="terminate called: std::bad_alloc"), True),
        (Ending("mismatch", "compare"), False),
        (Ending("error", "load", log="write: No space left on device"), True),
        (Ending("error", "compile", log="Couldn't invoke ptxas", on_gpu=True), True),
    ],
)
def test_an_ending_accuses_only_with_evidence(ending, excused):
    assert (excuse_for_ending(ending) is not None) is excused
