import tensorflow as tf


def export(path, name):
    """y = x * weight, with the variable named as an exporter would after a PyTorch state dict."""
    model = tf.Module()
    model.weight = tf.Variable([2.0, -3.0], name=name)

    @tf.function(input_signature=[tf.TensorSpec([2], tf.float32, name="x")])
    def serve(x):
        return {"y": x * model.weight}

    tf.saved_model.save(model, path, signatures=serve.get_concrete_function())
