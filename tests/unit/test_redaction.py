"""No text of a job's reaches shared results, and no private value reaches any."""

import json
from dataclasses import replace

import fakes
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import EnvironmentRecord, StepRecord
from tfmatrix.model.variables import with_secrets, without_secrets
from tfmatrix.report.redaction import LEFT_OUT, gist, redacted
from tfmatrix.results.stored import Matrix
from tfmatrix.worker.messages import Compared, OutputResult

MARKER = "Zq7marker"
RAN = (EnvironmentRecord("e", "e", "venv", ""),)
OUTCOMES = ["ok", "mismatch", "error", "crash", "timeout", "broken", "random", "unavailable"]


def quoting(outcome, phase):
    """A record with the marker wherever a job can put text."""
    record = fakes.ended(outcome, phase)
    said = f"{MARKER}Error: {MARKER}: got '{MARKER}'"
    worst = {"call": 1, "index": [0], "got": MARKER, "expected": MARKER}
    wrong = OutputResult(Compared.DIFFERS, drift=1.0, worst=worst, message=said)
    outputs = {"y": wrong} if outcome == "mismatch" else record.outputs
    return replace(record, message=said, log=said, outputs=outputs, environments=RAN)


@pytest.fixture(scope="module")
def model(folder):
    return fakes.saved_model(folder / "model")


@given(
    before=st.sampled_from(OUTCOMES),
    after=st.sampled_from(OUTCOMES),
    phase=st.sampled_from(["load", "call"]),
    searched=st.booleans(),
    steps=st.sampled_from([(), ("jit_compile",)]),
)
def test_no_quoted_text_is_left_and_no_answer_changes(model, before, after, phase, searched, steps):
    def record_of(cell, _):
        return quoting(after if str(cell.reader) == "2.22.0" else before, phase)

    search = fakes.explored if searched else lambda _: quoting("error", phase)
    matrix = fakes.check(model, fakes.Executor(model.parent, record_of, search), steps=steps)
    shared = redacted(matrix)
    assert MARKER in matrix.model_dump_json()
    assert (MARKER in shared.model_dump_json(), list(shared.files())) == (False, [])
    assert (shared.check.answer, redacted(shared)) == (matrix.check.answer, shared)


def test_a_failed_install_keeps_its_message(model):
    failed = StepRecord(Outcome.BROKEN, message="cannot build TensorFlow 2.22.0: no wheel")

    def record_of(cell, _):
        return failed if str(cell.reader) == "2.22.0" else fakes.ended("ok")

    (answer,) = redacted(fakes.check(model, fakes.Executor(model.parent, record_of))).check.models
    assert answer.reasons[0].message == failed.message


def test_a_gist_has_the_exception_and_the_known_cause():
    said = gist(f"ValueError: Unrecognized keyword arguments: {{'vocabulary': ['{MARKER}']}}")
    assert said.startswith("ValueError. The file describes a layer")
    assert said.endswith(LEFT_OUT)


def test_a_private_value_is_not_stored_and_changes_no_digest(model):
    def stored(value):
        executor = fakes.Executor(model.parent, lambda *_: fakes.ended("ok"))
        variables = {"TF_TOKEN_example": value, "TF_USE_LEGACY_KERAS": "1"}
        return fakes.check(model, executor, variables=variables).model_dump_json()

    assert stored(MARKER) == stored("another")
    assert "--env TF_TOKEN_example --env TF_USE_LEGACY_KERAS=1" in stored(MARKER)


def test_the_values_in_older_results_are_not_shared(model):
    executor = fakes.Executor(model.parent, lambda *_: fakes.ended("ok"))
    old = json.loads(fakes.check(model, executor).model_dump_json())
    old["check_options"]["variables"] = {"KEY": MARKER}
    old["cells"][0]["rerun"] += f" --env 'KEY={MARKER} x'"
    assert MARKER not in redacted(Matrix.model_validate(old)).model_dump_json()


@pytest.mark.parametrize(
    ("value", "text", "hidden"),
    [
        ("p4ss\\wörd", repr(["p4ss\\wörd", "p4ss\\wörd".encode()]), "['$KEY', b'$KEY']"),
        ("x", "extra {'KEY': 'x'} KEY=x", "extra {'KEY': '$KEY'} KEY=$KEY"),
        ("", "KEY=", "KEY="),
    ],
)
def test_a_value_is_replaced_by_its_name(value, text, hidden):
    assert without_secrets(text, with_secrets({"KEY": value, "XLA_FLAGS": "extra"})) == hidden
