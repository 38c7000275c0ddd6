"""Print what models answer to their witness calls, with TensorFlow and numpy alone.

On a folder that `--keep` has kept, run `python truth.py FOLDER NAME...` with either release.
"""

import json
import sys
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


def compiled(path, witness):
    model = tf.saved_model.load(path)
    call = tf.function(lambda name, x: model.signatures[name](**x), jit_compile=True)
    return lambda name, inputs: call(name, _tensors(inputs))


LOADERS = {f.__name__: f for f in (signatures, functions, frozen_graph, checkpoint, keras, tflite)}
LOADERS["trained"] = trained
STEPS = {"tflite": converted, "jit_compile": compiled}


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


def truth(root, name):
    """Return the outputs of a plain call and of any step, or else the error."""
    witness = json.loads(Path(root, "witnesses", f"{name}.json").read_text())
    path = str(Path(root, "built", witness["path"]))
    try:
        found = {"plain": _outputs(LOADERS[witness["loader"]], path, witness)}
        if witness["step"]:
            found["step"] = _outputs(STEPS[witness["step"]], path, witness)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"}
    return found


def answer(path, root, names):
    """Serve `tools.asking`, which takes its answer from where a model would be."""
    found = {name: truth(root, name) for name in names.split()}
    Path(path).mkdir(exist_ok=True)
    Path(path, "saved_model.pb").write_text(json.dumps(found))


if __name__ == "__main__":
    print(json.dumps({name: truth(sys.argv[1], name) for name in sys.argv[2:]}))
