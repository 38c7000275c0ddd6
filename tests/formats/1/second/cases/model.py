import tensorflow as tf


def export(path):
    model = tf.Module()
    model.w = tf.Variable(3.0)
    serve = tf.function(lambda x: {"y": x * model.w})
    spec = tf.TensorSpec([2], name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))
