import keras
from common import exported, layers, stack


def _dense():
    return stack([4], layers.Dense(5, "tanh"), layers.Dense(3))


dense = exported(_dense)
lstm = exported(lambda: stack([4], layers.Reshape([2, 2]), layers.LSTM(3)))


def saved_model(path):
    keras.utils.set_random_seed(0)
    model = _dense()
    model.export(path)
    return lambda x: model(x)


def load_weights(path):
    """A new model with the same layers takes only the weights from the file."""
    model = _dense()
    model.load_weights(path)
    return lambda x: model(x)
