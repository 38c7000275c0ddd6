import tensorflow as tf


def export(path, factor, unit=1.0):
    model = tf.Module()
    model.weight = tf.Variable(factor * unit)
    serve = tf.function(lambda x: {"y": x * model.weight})
    spec = tf.TensorSpec([2], name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))


def check(path, **params):
    assert "serving_default" in tf.saved_model.load(path).signatures
