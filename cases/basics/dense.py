import tensorflow as tf


def export(path):
    model = tf.Module()
    model.kernel = tf.Variable([[1.0, -2.0], [0.5, 1.0], [-1.0, 0.25]])
    model.bias = tf.Variable([0.5, -1.0])

    @tf.function(input_signature=[tf.TensorSpec([2, 3], tf.float32, name="x")])
    def serve(x):
        return {"y": tf.nn.relu(tf.matmul(x, model.kernel) + model.bias)}

    tf.saved_model.save(model, path, signatures=serve.get_concrete_function())
