"""`explain` on Keras and TFLite files: the layer, the weight or the operator at fault."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import export, tfmatrix

MOVE = ("--baseline", "2.15.1", "--tf", "2.22.0")
#: By TensorFlow's function, the operator that it becomes.
OPERATORS = {
    **{name: name.upper() for name in "abs ceil cos exp floor round sin square tanh".split()},
    "sigmoid": "LOGISTIC",
}
#: We know of no wrong kernel in a pinned release, so this gives the target one for each of them.
FAULTY_KERNELS = f"""\
import flatbuffers
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

Plain, CODES = tf.lite.Interpreter, schema.BuiltinOperator


class Faulty(Plain):
    def __init__(self, model_path):
        with open(model_path, "rb") as file:
            model = schema.ModelT.InitFromObj(schema.Model.GetRootAsModel(file.read(), 0))
        for code in model.operatorCodes:
            if code.builtinCode in [getattr(CODES, name) for name in {[*OPERATORS.values()]}]:
                code.builtinCode = code.deprecatedBuiltinCode = CODES.NEG
                code.version = 1
        builder = flatbuffers.Builder(0)
        builder.Finish(model.Pack(builder), b"TFL3")
        super().__init__(model_content=bytes(builder.Output()))


if tf.__version__ == "2.22.0":
    tf.lite.Interpreter = Faulty
"""


def made(folder, function, release="2.15.1", with_keras=None, **params):
    models = {"models": (function, params)}
    return export(folder / "made", release, None, "migrants.py", with_keras, **models) / "models"


def explained(folder, model, *arguments):
    done = tfmatrix(folder, "explain", model, *arguments, "--out", f"out/{model.stem}", "--json")
    assert done.code == 0, done
    return json.loads(done.out)


def all_explained(folder, models, *arguments):
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(lambda model: explained(folder, model, *arguments), models))


@pytest.mark.parametrize("count", [1, pytest.param(20, marks=pytest.mark.long)])
def test_the_planted_layer_is_named_and_saved_alone_with_made_up_values(tmp_path, count):
    models = sorted(made(tmp_path, "planted_layers", count=count).iterdir())
    found = all_explained(tmp_path, models, *MOVE)
    assert [one["layers"] for one in found] == [["planted"]] * count
    assert all("Nothing else of your model" in one["summary"][2] for one in found)
    assert len(list(tmp_path.glob("out/*/bug/repro.py"))) == count


@pytest.mark.long
def test_the_layer_that_drops_a_mask_is_named_and_not_the_one_that_misses_it(tmp_path):
    (model,) = made(tmp_path, "of_keras_3", "2.22.0", "3.15.1").iterdir()
    found = explained(
        tmp_path, model, "--baseline", "2.22.0", "--tf", "2.22.0", "--runtime=keras=3.16.0"
    )
    assert (found["layers"], found["case"]) == (["first"], "out/stacked/cut.yaml"), found


@pytest.mark.long
def test_for_training_the_first_weight_is_named(tmp_path):
    (model,) = made(tmp_path, "activity", "2.16.2").iterdir()
    found = explained(tmp_path, model, "--baseline", "2.16.2", "--tf", "2.22.0")
    assert (found["step"], found["layers"]) == ("train", ["penalized"]), found
    assert found["weight"].endswith("penalized/kernel")


@pytest.mark.long
def test_the_planted_operator_is_named(tmp_path):
    folder = made(tmp_path, "planted_operators", names=[*OPERATORS])
    (tmp_path / "faulty.py").write_text(FAULTY_KERNELS)
    models = [folder / f"{name}.tflite" for name in OPERATORS]
    found = all_explained(tmp_path, models, *MOVE, "--import", "faulty.py")
    assert [one["ops"] for one in found] == [[name] for name in OPERATORS.values()]


@pytest.mark.long
def test_an_operator_that_an_older_release_lacks_is_saved_alone(tmp_path):
    (model,) = made(tmp_path, "planted_operators", names=["sign"]).iterdir()
    found = explained(tmp_path, model, "--baseline", "2.15.1", "--tf", "2.10.0")
    assert (found["ops"], found["case"]) == (["SIGN"], "out/sign/cut.yaml"), found
