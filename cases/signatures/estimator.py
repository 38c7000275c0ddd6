import os
import shutil
import tempfile

import tensorflow.compat.v1 as tf


def model_fn(features, mode):
    """y = a + b @ weights, where the weights are a variable that starts, and stays, at [1, 4]."""
    weights = tf.get_variable("weights", initializer=[[1.0], [4.0]], use_resource=True)
    y = features["a"] + tf.matmul(features["b"], weights)
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, predictions={"y": y})
    step = tf.assign_add(tf.train.get_global_step(), 1)
    return tf.estimator.EstimatorSpec(mode, loss=tf.reduce_sum(y), train_op=step)


def serving_inputs():
    inputs = {
        "a": tf.placeholder(tf.float32, [None, 1], name="input_2"),
        "b": tf.placeholder(tf.float32, [None, 2], name="input_1"),
    }
    return tf.estimator.export.ServingInputReceiver(inputs, inputs)


def export(path):
    folder = tempfile.mkdtemp()
    estimator = tf.estimator.Estimator(model_fn, model_dir=folder)
    estimator.train(lambda: {"a": tf.ones([1, 1]), "b": tf.ones([1, 2])}, steps=1)
    exported = estimator.export_saved_model(os.path.join(folder, "export"), serving_inputs)
    shutil.move(exported.decode(), path)
