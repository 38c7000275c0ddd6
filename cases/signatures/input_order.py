import tensorflow.compat.v1 as tf


def export(path, a_name="input_2", b_name="input_1"):
    """A TF1 graph for y = a + b[0] + 4 * b[1], with keys `a` and `b` whatever the names."""
    with tf.Graph().as_default(), tf.Session() as session:
        a = tf.placeholder(tf.float32, [None, 1], name=a_name)
        b = tf.placeholder(tf.float32, [None, 2], name=b_name)
        y = a + tf.reduce_sum(b * [1.0, 4.0], axis=1, keepdims=True)
        tf.saved_model.simple_save(session, path, inputs={"a": a, "b": b}, outputs={"y": y})
