"""The settings of steps, and what `check` makes of a runtime that goes wrong."""

import fakes
import pytest
from fakes import Executor, check, ended
from tfmatrix.errors import BadInput, Invalid
from tfmatrix.steps.settings import QUANTIZING, by_step, check_setting
from tfmatrix.worker.job import Unavailable
from tfmatrix.worker.runtimes.names import by_signature, paired

ON_OPENVINO = ("openvino=3.14.0",)


@pytest.fixture(scope="module")
def model(folder):
    return fakes.saved_model(folder / "m", "2.15.1", ("serving_default",))


def test_a_setting_is_read_as_people_type_it_and_the_last_one_wins():
    assert check_setting(" OpenVINO.precision = F32") == "openvino.precision=f32"
    texts = "tflite.int8=true", "tflite.delegates=false", "tflite.int8=false"
    assert by_step(texts) == {"tflite": {"int8": False, "delegates": False}}


@pytest.mark.parametrize(
    "text", ["openvino.precision", "openvino.precision=f8", "tflite.convert_on_reader=false", "=1"]
)
def test_a_wrong_setting_is_refused(text):
    with pytest.raises(Invalid, match=r"unknown setting|cannot be"):
        check_setting(text)


@pytest.mark.parametrize(
    ("ways", "cause"), [(["int8"], "calibrated"), (["dynamic", "float16"], "one way at a time")]
)
def test_a_quantization_that_cannot_be_done_is_refused(folder, model, ways, cause):
    with pytest.raises(BadInput, match=cause):
        check(
            model, Executor(folder, lambda *_: ended("ok")), settings=[*map(QUANTIZING.get, ways)]
        )


def test_a_setting_asks_for_its_step_on_both_sides(folder, model):
    seen = set()

    def ending(cell, step):
        if step == "tflite":
            seen.add((str(cell.reader), cell.variant.options[step].quantize))
        return ended("ok")

    check(model, Executor(folder, ending), settings=(QUANTIZING["dynamic"],))
    assert seen == {("2.15.1", True), ("2.22.0", True)}


@pytest.mark.parametrize("helps", [True, False])
def test_a_setting_is_offered_only_if_it_helps_and_the_move_is_not_blamed(folder, model, helps):
    def ending(cell, step):
        is_right = step != "openvino" or (helps and step in cell.variant.options)
        return ended("ok") if is_right else ended("error", "call")

    (answer,) = check(model, Executor(folder, ending), runtimes=ON_OPENVINO).check.models
    assert (answer.answer, answer.blame) == ("unsafe", None)
    assert [one.settings for one in answer.remedies or ()] == [("openvino.precision=f32",)] * helps


def test_a_converter_that_newly_fails_is_blamed_on_the_move(folder, model):
    def ending(cell, step):
        fails = step == "openvino" and str(cell.reader) == "2.22.0"
        return ended("error", "convert") if fails else ended("ok")

    (answer,) = check(model, Executor(folder, ending), runtimes=ON_OPENVINO).check.models
    assert ([one.package for one in answer.blame], answer.remedies) == (["tensorflow"], None)


def test_names_are_paired_by_a_whole_way_of_naming_and_never_by_a_guess():
    ways = [{"b": "b", "a": "a"}, {"b": "output_0", "a": "output_1"}]
    assert paired(ways, {"output_1", "output_0"}) == ways[1]
    assert paired(ways, {"a"}) == {"a": "a"}
    assert paired([{"x": "x"}], {"Identity"}) == {"x": "Identity"}
    with pytest.raises(Unavailable, match="cannot pair"):
        paired(ways, {"c", "d"})
    with pytest.raises(Unavailable, match="cannot pair"):
        paired([{"a": "a", "b": "b"}, {"a": "b", "b": "a"}], {"a", "b"})


@pytest.mark.parametrize(
    ("ports", "places"),
    [
        ([["c"], ["b"], ["a"]], {"a": 2, "b": 1, "c": 0}),
        ([["other:0"], ["a"]], {"a": 1, "b": 1, "c": 0}),
        ([["b"], ["c_1"]], {"a": 0, "b": 0, "c": 1}),
        ([["a"]], {"a": 0, "b": 0}),
    ],
)
def test_a_port_is_found_by_its_key_its_tensor_or_by_being_the_last(ports, places):
    assert by_signature({"a": "one:0", "b": "one:0", "c": "other:0"}, ports) == places
