"""Reading Keras's descriptions, which needs no TensorFlow."""

import pytest
from tfmatrix.worker.formats import keras_config


def layer(kind, name, reads=(), **config):
    return {"class_name": kind, "config": {"name": name, **config}, "inbound_nodes": list(reads)}


def test_a_functional_models_ends_take_the_keys_of_its_dicts():
    config = {
        "layers": [
            layer("InputLayer", "ids", batch_shape=[None, 7], dtype="int32"),
            layer("InputLayer", "side", batch_input_shape=[None, 2]),
            layer("Embedding", "words", [["ids", 0, 0]], input_dim=50),
        ],
        "input_layers": {"z": ["ids", 0, 0], "a": ["side", 0, 0]},
        "output_layers": [["words", 0, 0], ["words", 0, 1]],
    }
    ends = keras_config.ends_of({"config": config})
    inputs = [(key, spec.dtype, spec.shape) for key, spec in ends.inputs.items()]
    assert inputs == [("a", "float32", [None, 2]), ("z", "int32", [None, 7])]
    assert (ends.outputs, ends.id_limits) == (["words_0", "words_1"], {"z": 50})


@pytest.mark.parametrize("config", [{}, {"batch_shape": [None, 2], "sparse": True}])
def test_inputs_that_the_file_does_not_describe_are_not_guessed(config):
    assert (
        keras_config.ends_of({"config": {"layers": [layer("InputLayer", "x", **config)]}}) is None
    )
