import numpy as np
import tensorflow as tf


def export(path):
    """One Dense layer after one Adam step, saved with its optimizer, then given known weights."""
    model = tf.keras.Sequential([tf.keras.Input([2]), tf.keras.layers.Dense(1)])
    model.compile(optimizer="adam", loss="mse")
    model.train_on_batch(np.ones([1, 2], "float32"), np.ones([1, 1], "float32"))
    model.set_weights([np.array([[2.0], [-1.0]]), np.array([0.5])])

    @tf.function(input_signature=[tf.TensorSpec([None, 2], tf.float32, name="x")])
    def serve(x):
        return {"y": model(x)}

    tf.saved_model.save(model, path, signatures=serve.get_concrete_function())
