"""A case that we write reads back as it was meant, and a message as it was sent."""

from dataclasses import dataclass

import fakes
import pytest
from support import load
from tfmatrix.config.writing import CaseDraft
from tfmatrix.model.case import Requirements
from tfmatrix.model.release import Extras
from tfmatrix.model.variables import Secret
from tfmatrix.model.versions import parse_set
from tfmatrix.runtimes.iree.pipeline import IreeOptions
from tfmatrix.runtimes.tflite import TfliteOptions
from tfmatrix.worker import messages
from tfmatrix.worker.messages import Message, OutputRule
from tfmatrix.worker.runtimes.tflite.messages import Interpreting


def test_every_key_of_a_draft_is_read_back(tmp_path):
    fakes.saved_model(tmp_path / "yes: no")
    needs = Requirements(
        tf=parse_set(["2.10.."]),
        extras=Extras(("scipy<2",)),
        variables={"A": "1.10"},
        imports=("scipy",),
    )
    draft = CaseDraft(
        title="on: #1",
        saved_model="yes: no",
        tags=("serve",),
        signature="null",
        written_by="2.10.0",
        ops=("add",),
        tolerance=0.0,
        outputs={"y": OutputRule(atol=1e-7), "no": OutputRule(ignore=True)},
        private=True,
        safe_mode=False,
        requires=needs,
        steps=["iree", "tflite"],
        options={
            "iree": IreeOptions(exported_names=("f",), route="text"),
            "tflite": TfliteOptions(int8=True),
        },
        calls=[
            {"inputs": {"x": [[1.5, float("inf")]], "s": ["1e3", "no"]}, "outputs": {"y": [1e-9]}}
        ],
    )
    (tmp_path / "a.yaml").write_text(draft.text())
    case = load(tmp_path / "a.yaml")
    (variant,) = case.variants
    assert (case.title, case.model.name, case.tags, case.ops) == (
        draft.title,
        "yes: no",
        ("serve",),
        (("add",),),
    )
    assert (case.private, case.safe_mode, case.requires, [*case.steps]) == (
        True,
        False,
        needs,
        draft.steps,
    )
    assert (variant.signature, variant.tolerance, case.written_by.tf.text) == ("null", 0, "2.10.0")
    assert (variant.outputs, variant.options) == (draft.outputs, draft.options)
    assert [{"inputs": c.inputs, "outputs": c.outputs} for c in variant.calls] == draft.calls


def test_a_private_variable_is_named_and_its_value_left_out():
    needs = Requirements(variables={"TOKEN": Secret("hunter2")})
    text = CaseDraft(title="a", model="a.py:f", requires=needs, steps=["load"], calls=[]).text()
    assert ("TOKEN" in text, "hunter2" in text) == (True, False)


def test_a_message_does_not_replace_another_of_its_name():
    def declare():
        @dataclass
        class Interpreting(Message):
            other: int

        return Interpreting

    theirs = declare()
    for message in (theirs(1), Interpreting("serving_default", ["y"], {})):
        assert messages.loads(messages.dumps(message)) == message
    with pytest.raises(TypeError, match="two messages"):
        declare()
