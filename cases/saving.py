"""The few lines with which most cases end."""

import tensorflow as tf

if tf.__version__.startswith("1."):
    tf.compat.v1.enable_v2_behavior()


def save(path, function, model=None, options=None, **specs):
    """Save `function` as the signature. Each keyword is an input: a spec, or a float32 shape."""
    model = tf.Module() if model is None else model
    more = {"options": options} if options else {}  # 1.15 and 2.0 take none
    tf.saved_model.save(model, path, signatures=trace(function, **specs), **more)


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
