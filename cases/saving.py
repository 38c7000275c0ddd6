"""The few lines with which most cases end."""

import tensorflow as tf


def save(path, function, model=None, options=None, **specs):
    """Save `function` as the signature. Each keyword is an input: a spec, or a float32 shape."""
    model = tf.Module() if model is None else model
    tf.saved_model.save(model, path, signatures=trace(function, **specs), options=options)


def trace(function, **specs):
    """A lone output is named `y`."""

    def serve(**inputs):
        outputs = function(**inputs)
        return outputs if isinstance(outputs, dict) else {"y": outputs}

    named = {name: _named(spec, name) for name, spec in specs.items()}
    return tf.function(serve, autograph=False).get_concrete_function(**named)


def _named(spec, name):
    if isinstance(spec, list):
        return tf.TensorSpec(spec, tf.float32, name)
    return tf.TensorSpec(spec.shape, spec.dtype, name) if type(spec) is tf.TensorSpec else spec
