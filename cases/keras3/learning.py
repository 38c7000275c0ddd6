import keras
import numpy as np
from common import compiled, exported, layers, stack

losses, optimizers = keras.losses, keras.optimizers


def _network(last=None, **first):
    return stack([4], layers.Dense(5, "tanh", **first), layers.Dense(3, last))


def _with_loss(loss, last=None):
    return exported(lambda: compiled(_network(last), loss()))


def _resumed(optimizer):
    """The file holds the optimizer's state after four steps."""

    def build():
        model, x = compiled(_network(), optimizer=optimizer()), np.eye(8, 4) - 0.3
        model.fit(x, x[:, :3], batch_size=2, shuffle=False, verbose=0)
        return model

    return exported(build)


short_name = _with_loss(lambda: "mse")
huber = _with_loss(lambda: losses.Huber(delta=0.2))
summed = _with_loss(lambda: losses.MeanAbsoluteError(reduction="sum"))
smoothed = _with_loss(lambda: losses.CategoricalCrossentropy(label_smoothing=0.2), "softmax")
from_logits = _with_loss(lambda: losses.SparseCategoricalCrossentropy(from_logits=True))
focal = _with_loss(lambda: losses.BinaryFocalCrossentropy(gamma=1.5), "sigmoid")
cosine = _with_loss(losses.CosineSimilarity)

adam = _resumed(lambda: optimizers.Adam(0.01, amsgrad=True))
adamw = _resumed(lambda: optimizers.AdamW(0.01, weight_decay=0.1, clipnorm=0.5))
nesterov = _resumed(lambda: optimizers.SGD(0.05, momentum=0.9, nesterov=True))
rmsprop = _resumed(lambda: optimizers.RMSprop(0.01, momentum=0.5, centered=True))
adagrad = _resumed(lambda: optimizers.Adagrad(0.1))
nadam = _resumed(lambda: optimizers.Nadam(0.01))
schedule = _resumed(lambda: optimizers.Adam(optimizers.schedules.CosineDecay(0.05, 10)))


@exported
def activity_regularizer():
    return compiled(_network(activity_regularizer="l2"))


@exported
def kernel_regularizer():
    return compiled(_network(kernel_regularizer=keras.regularizers.L1L2(0.01, 0.02)))


@exported
def batch_norm():
    image = [layers.Conv2D(3, 2), layers.BatchNormalization(), layers.Dropout(0.2)]
    return compiled(stack([3, 3, 1], *image, layers.Flatten(), layers.Dense(2)))


def compile_again(path):
    """People who cannot load an optimizer load without it, and make a new one of the same kind."""
    resumed, fresh = (keras.models.load_model(path, compile=c) for c in (True, False))
    fresh.compile(optimizers.Adam(0.01, amsgrad=True), "mean_squared_error")
    x = np.eye(8, 4, dtype="float32")
    for model in (resumed, fresh):
        model.fit(x, x[:, :3], shuffle=False, verbose=0)
    assert np.allclose(resumed(x), fresh(x), atol=1e-4), "the optimizer's state is lost"
