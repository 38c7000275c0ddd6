"""The formats in which a model is saved.

Each function builds `place(kit)` in a new folder. It returns the model, and what `truth.py` needs
in order to load it.
"""

import contextlib

import numpy as np
import tensorflow as tf
from choosing import Parts

FORMATS = Parts()
v1 = tf.compat.v1
_GRAPH = "ops xla strings asserts ports quantized"
_OBJECT = f"{_GRAPH} state signatures"


def _specs(model, signature):
    """Describe a signature's inputs after its witness, leaving the batch size open."""
    inputs = next(inputs for name, inputs in model.calls if name == signature)
    specs = {}
    for name, value in inputs.items():
        shape = [None, *value.shape[1:]] if np.ndim(value) else []
        dtype = tf.string if value.dtype.kind == "U" else tf.as_dtype(value.dtype)
        specs[name] = tf.TensorSpec(shape, dtype, name)
    return specs


def _module(place, kit):
    model, module = place(kit), tf.Module()
    module.kept = kit.variables
    functions = {
        name: tf.function(body, autograph=False, input_signature=[*_specs(model, name).values()])
        for name, body in model.body.items()
    }
    return model, module, functions


@FORMATS.add(f"{_OBJECT} jit_compile tflite")
def saved_model(place, kit, folder):
    model, module, functions = _module(place, kit)
    tf.saved_model.save(module, str(folder), signatures=functions)
    return model, {"loader": "signatures", "path": folder}


@FORMATS.add(_OBJECT)
def functions_only(place, kit, folder):
    model, module, functions = _module(place, kit)
    for name, function in functions.items():
        setattr(module, name, function)
    tf.saved_model.save(module, str(folder), signatures={})
    return model, {"loader": "functions", "path": folder}


@contextlib.contextmanager
def _graph(kit):
    """Open a graph, whose control flow is either TF1's Switch and Merge or TF2's functions."""
    if kit.pick(True, False):
        v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as graph:
            yield graph
    finally:
        v1.enable_control_flow_v2()


def _wire(model):
    """Add a model to the default graph, and return the names of its output tensors."""
    specs = _specs(model, "serving_default")
    inputs = {name: v1.placeholder(spec.dtype, spec.shape, name) for name, spec in specs.items()}
    outputs = model.body["serving_default"](**inputs)
    # An op that gives several of the outputs stays a last node, with nothing after its ports.
    ops = [tensor.op for tensor in outputs.values()]
    return [
        (tensor if ops.count(tensor.op) > 1 else tf.identity(tensor, name)).name
        for name, tensor in outputs.items()
    ]


@FORMATS.add(_GRAPH)
def frozen_graph(place, kit, folder):
    kit.frozen = True
    with _graph(kit) as graph:
        model = place(kit)
        outputs = _wire(model)
    path = folder / "graph.pb"
    path.write_bytes(graph.as_graph_def().SerializeToString())
    return model, {"loader": "frozen_graph", "path": path, "outputs": outputs}


@FORMATS.add(f"{_GRAPH} state")
def checkpoint(place, kit, folder):
    path = folder / "model.ckpt"
    with _graph(kit), v1.Session() as session:
        model = place(kit)
        outputs = _wire(model)
        v1.train.get_or_create_global_step()
        session.run(v1.global_variables_initializer())
        v1.train.Saver(save_relative_paths=True).save(session, str(path))
    return model, {"loader": "checkpoint", "path": path, "outputs": outputs}


def _keras(place, kit, path, save_format):
    model = place(kit)
    if kit.compiled:
        model.body.compile("sgd", "mean_squared_error", **kit.compiled)
    path.parent.mkdir(exist_ok=True)
    model.body.save(str(path), save_format=save_format)
    return model, {"loader": "keras", "path": path}


@FORMATS.add("layers functional hdf5")
def h5(place, kit, folder):
    return _keras(place, kit, folder / "model.h5", "h5")


@FORMATS.add("layers compiled")
def keras(place, kit, folder):
    return _keras(place, kit, folder / "model.keras", "keras")


@FORMATS.add("layers functional hdf5")
def renamed_hdf5(place, kit, folder):
    """Keras 3 goes by the ending, so only the first of these names leaves a model healthy."""
    name = kit.pick("model.hdf5", "model.keras", "model.bin", "best.model", "model")
    model, about = _keras(place, kit, folder / "model.hdf5", "h5")
    path = about["path"].rename(folder / name) if kit.faulty else about["path"]
    return model, {**about, "path": path}


def _manifest(folder, flavor):
    (folder / "MLmodel").write_text(f"flavors:\n  tensorflow: {{{flavor}}}\n")
    (folder / "requirements.txt").write_text(f"tensorflow=={tf.__version__}\n")


@FORMATS.add(_OBJECT)
def mlflow(place, kit, folder):
    _manifest(folder, "model_type: tf2-module, saved_model_dir: tf2model")
    return saved_model(place, kit, folder / "tf2model")


@FORMATS.add("layers functional hdf5")
def mlflow_keras(place, kit, folder):
    _manifest(folder, "model_type: keras, data: data, save_format: h5")
    return _keras(place, kit, folder / "data" / "model.h5", "h5")
