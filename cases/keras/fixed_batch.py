import numpy as np
from saving import save
from tensorflow import keras


def export(path):
    """y = 2 * x[0] - x[1], saved by `tf.saved_model.save` and not by Keras."""
    x = keras.Input([2], name="x")
    model = keras.Model(x, keras.layers.Dense(1, use_bias=False)(x))
    model.set_weights([np.float32([[2], [-1]])])
    save(path, lambda x: model(x), model, x=[1, 2])
