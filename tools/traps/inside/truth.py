"""Print what models answer to their witness calls, with no code of tfmatrix.

On a folder that `--keep` has kept, run `python truth.py FOLDER NAME...` with either release.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def _tensors(inputs):
    return {name: tf.constant(value) for name, value in inputs.items()}


def signatures(path, witness):
    model = tf.saved_model.load(path)
    return lambda name, inputs: model.signatures[name](**_tensors(inputs))


def functions(path, witness):
    model = tf.saved_model.load(path)
    return lambda name, inputs: getattr(model, name)(**_tensors(inputs))


def _fetching(session, witness):
    fetches = {name: name for name in witness["outputs"]}
    return lambda _, inputs: session.run(fetches, {f"{k}:0": v for k, v in inputs.items()})


def frozen_graph(path, witness):
    with tf.Graph().as_default():
        tf.import_graph_def(v1.GraphDef.FromString(Path(path).read_bytes()), name="")
        return _fetching(v1.Session(), witness)


def checkpoint(path, witness):
    with tf.Graph().as_default():
        saver, session = v1.train.import_meta_graph(f"{path}.meta"), v1.Session()
        saver.restore(session, path)
        return _fetching(session, witness)


def keras(path, witness):
    model = tf.keras.models.load_model(path)

    def predict(_, inputs):
        given = list(inputs.values())
        outputs = model.predict(given if given[1:] else given[0], verbose=0)
        return dict(enumerate(tf.nest.flatten(outputs)))

    return predict


def trained(path, witness):
    """The losses of three steps, and what the model then predicts."""
    model = tf.keras.models.load_model(path)

    def train(_, inputs):
        (x,) = inputs.values()
        y = np.linspace(0, 1, np.size(model(x))).reshape(model(x).shape)
        history = model.fit(x, y, len(x), epochs=3, shuffle=False, verbose=0).history
        return {"loss": history["loss"], "after": model(x)}

    return train


def _interpreting(content):
    interpreter = tf.lite.Interpreter(model_content=content)
    return lambda name, inputs: interpreter.get_signature_runner(name)(**inputs)


def tflite(path, witness):
    return _interpreting(Path(path).read_bytes())


def converted(path, witness):
    return _interpreting(tf.lite.TFLiteConverter.from_saved_model(path).convert())


def _quantized(mode):
    def load(path, witness):
        converter = tf.lite.TFLiteConverter.from_saved_model(path)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if mode == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if mode == "int8":
            rows = np.load(Path(path).parents[1] / "samples.npy")
            converter.representative_dataset = lambda: ([row[None]] for row in rows)
        return _interpreting(converter.convert())

    return load


def onnxruntime(path, witness):
    import onnxruntime
    from tf2onnx import convert

    def run(name, inputs):
        sys.argv[1:] = ["--saved-model", path, "--signature_def", name, "--output", "model.onnx"]
        convert.main()
        session = onnxruntime.InferenceSession("model.onnx")
        return {one.name: session.run([one.name], inputs)[0] for one in session.get_outputs()}

    return run


def openvino(path, witness):
    """OpenVINO takes one signature, so each is saved again alone."""
    import openvino

    def run(name, inputs):
        model, folder = tf.saved_model.load(path), tempfile.mkdtemp()
        tf.saved_model.save(model, folder, model.signatures[name])
        precision = {} if witness.get("as_it_comes") else {"INFERENCE_PRECISION_HINT": "f32"}
        results = openvino.compile_model(openvino.convert_model(folder), "CPU", precision)(inputs)
        return {key: results[key] for key in model.signatures[name].structured_outputs}

    return run


def compiled(path, witness):
    model = tf.saved_model.load(path)
    call = tf.function(lambda name, x: model.signatures[name](**x), jit_compile=True)
    return lambda name, inputs: call(name, _tensors(inputs))


LOADERS = {f.__name__: f for f in (signatures, functions, frozen_graph, checkpoint, keras, tflite)}
LOADERS["trained"] = trained
STEPS = {"tflite": converted, "jit_compile": compiled}
#: These are compared with the baseline's plain call, so only the target needs them.
CONVERSIONS = {mode: _quantized(mode) for mode in ("dynamic", "float16", "int8")}
CONVERSIONS.update(onnxruntime=onnxruntime, openvino=openvino)


def _outputs(load, path, witness):
    """Load the model once, make each call in order, and flatten every output to floats."""
    run, outputs = load(path, witness), {}
    for index, call in enumerate(witness["calls"]):
        inputs = {k: np.array(v["values"], v["dtype"]) for k, v in call["inputs"].items()}
        for name, value in run(call["signature"], inputs).items():
            array = np.asarray(value, "float64")
            for column, part in enumerate(array.T if witness["by_column"] else [array]):
                outputs[f"{index}/{name}/{column}"] = part.ravel().tolist()
    return outputs


def truth(root, name, leaves=True):
    """Return the outputs of a plain call and of any step, or else the error."""
    witness = json.loads(Path(root, "witnesses", f"{name}.json").read_text())
    path = str(Path(root, "built", witness["path"]))
    try:
        found = {"plain": _outputs(LOADERS[witness["loader"]], path, witness)}
        if witness["step"] in STEPS:
            found["step"] = _outputs(STEPS[witness["step"]], path, witness)
        elif witness["step"] and leaves:
            found["converted"] = _outputs(CONVERSIONS[witness["step"]], path, witness)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"}
    return found


def answer(path, root, names, leaves=True, packages=None):
    """Serve `tools.asking`, which takes its answer from where a model would be."""
    sys.path += [packages] if packages else []
    os.environ.update(ORT_DISABLE_TELEMETRY="1", OPENVINO_TELEMETRY_OPTOUT="1")
    found = {name: truth(root, name, leaves) for name in names.split()}
    Path(path).mkdir(exist_ok=True)
    Path(path, "saved_model.pb").write_text(json.dumps(found))


if __name__ == "__main__":
    print(json.dumps({name: truth(sys.argv[1], name) for name in sys.argv[2:]}))
