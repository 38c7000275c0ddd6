import tensorflow as tf


def export(path, loop=True):
    """If sum(x) > 0, x is multiplied by the weight: n times in a loop, or once. Else y = -x."""
    model = tf.Module()
    model.weight = tf.Variable([2.0, 3.0])

    @tf.function(
        input_signature=[
            tf.TensorSpec([2], tf.float32, name="x"),
            tf.TensorSpec([], tf.int32, name="n"),
        ]
    )
    def serve(x, n):
        def multiply():
            if not loop:
                return x * model.weight
            return tf.while_loop(
                lambda i, y: i < n, lambda i, y: (i + 1, y * model.weight), [0, x]
            )[1]

        return {"y": tf.cond(tf.reduce_sum(x) > 0, multiply, lambda: -x)}

    tf.saved_model.save(model, path, signatures=serve.get_concrete_function())
