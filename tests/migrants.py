"""Models to migrate and to explain, with their plain judges. This file is joined to exports.py."""

import os

import numpy as np
import tensorflow as tf

keras, L = tf.keras, tf.keras.layers
ROWS = np.random.RandomState(0).normal(size=(16, 6)).astype("float32")
OPTIMIZERS = {
    "adam": lambda: keras.optimizers.Adam(
        keras.optimizers.schedules.ExponentialDecay(0.02, 9, 0.5)
    ),
    "rmsprop": lambda: keras.optimizers.RMSprop(0.01),
    "sgd": lambda: keras.optimizers.SGD(0.05, 0.9),
    "legacy_adam": lambda: keras.optimizers.legacy.Adam(0.01, decay=0.1),
    "legacy_rmsprop": lambda: keras.optimizers.legacy.RMSprop(0.01),
}
FORMATS = {"adam": ".keras", "rmsprop": "", "sgd": ".h5"}


def _place(path):
    os.makedirs(path, exist_ok=True)
    keras.utils.set_random_seed(0)
    return lambda name: os.path.join(path, name)


def _ten_more_steps(file):
    model = keras.models.load_model(file)
    for _ in range(10):
        model.train_on_batch(ROWS, ROWS[:, :2])
    return model


def trained(path, names):
    """Beside each file are the weights that ten more steps give it."""
    at = _place(path)
    for name in names:
        middle = [L.Dense(8, "hard_sigmoid", use_bias=False), L.BatchNormalization()]
        model = keras.Sequential([keras.Input([6], name="x"), *middle, L.Dense(2, name="y")])
        model.compile(
            OPTIMIZERS[name](), keras.losses.Huber(), ["mae", keras.metrics.MeanSquaredError()]
        )
        model.fit(ROWS, ROWS[:, :2], batch_size=4, verbose=0)
        model.save(file := at(name + FORMATS.get(name, ".h5")))
        np.savez(at(f"{name}.npz"), *_ten_more_steps(file).get_weights())


def goes_on_training(path, truth, migrated, names):
    """For Keras 3."""
    os.makedirs(path)
    for name in names:
        model = _ten_more_steps(os.path.join(migrated, f"{name}.keras"))
        assert isinstance(model, keras.Sequential)
        assert len(model.evaluate(ROWS, ROWS[:, :2], verbose=0)) == 3
        right = np.load(os.path.join(truth, f"{name}.npz")).values()
        for one, other in zip(model.get_weights(), right, strict=True):
            np.testing.assert_allclose(one, other, rtol=0, atol=1e-4, err_msg=name)


class Scale(L.Layer):
    def build(self, shape):
        self.scale = self.add_weight(name="scale", shape=shape[-1:], initializer="random_normal")

    def call(self, x):
        return x * self.scale


class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.first, self.second = L.Dense(6, "tanh"), L.Dense(6)

    def call(self, x):
        return x + self.second(self.first(x))


def custom(path):
    at = _place(path)
    x = keras.Input([6], name="x")
    y = tf.math.lgamma(tf.abs(Scale(name="outer")(L.Dense(4)(Scale(name="inner")(x)))) + 1)
    keras.Model(x, y).save(at("blocked"))
    scaled = keras.Sequential([keras.Input([6]), L.Dense(4), Scale()])
    for name in ("scaled", "scaled.h5"):
        scaled.save(at(name))
    net = Net()
    net(ROWS)
    net.save(at("net"))
    keras.Sequential([keras.Input([6]), L.SpectralNormalization(L.Dense(3))]).save(
        at("spectral.h5")
    )


def _sequences():
    ids = keras.Input([7], dtype="int32", name="ids")
    return ids, L.Embedding(20, 4, mask_zero=True)(ids)


def structures(path):
    """What a model of the generator cannot show, since it takes a loss or a policy to see it."""
    at, sgd = _place(path), lambda: keras.optimizers.SGD(0.1, 0.9)
    ids, x = _sequences()
    x = L.LSTM(3, return_sequences=True)(L.LSTM(4, return_sequences=True)(x))
    model = keras.Model(ids, L.Dense(3, "softmax")(x))
    model.compile(sgd(), "sparse_categorical_crossentropy", ["accuracy", "ce"])
    model.train_on_batch(np.ones((2, 7)), np.ones((2, 7)))
    model.save(at("masked_loss.h5"))

    ids, x = _sequences()
    names = "tags/a", "tags/b"
    model = keras.Model(ids, [L.GRU(3, return_sequences=True, name=name)(x) for name in names])
    model.compile(
        sgd(), {names[0]: "mse", names[1]: "mae"}, ["mae"], {names[0]: 1.0, names[1]: 0.2}
    )
    model.train_on_batch(np.ones((2, 7)), [np.ones((2, 7, 3))] * 2)
    model.save(at("two_heads.h5"))

    ids, x = _sequences()
    encoder = keras.Sequential([L.GRU(3, return_sequences=True), L.GRU(3)], name="encoder")
    keras.Model(ids, encoder(x)).save(at("masked_inside.h5"))

    ids, x = _sequences()
    encoder = keras.Model(ids, L.GRU(3, return_sequences=True)(x), name="encoder")
    ids = keras.Input([7], dtype="int32", name="words")
    keras.Model(ids, L.GRU(2)(L.GRU(2, return_sequences=True)(encoder(ids)))).save(
        at("mask_from_inside.h5")
    )

    steps = keras.Input(batch_shape=[2, 5, 3])
    keras.Model(steps, L.LSTM(3, stateful=True)(steps)).save(at("stateful.h5"))

    ids, x = _sequences()
    _, *states = L.LSTM(3, return_state=True)(x)
    more = keras.Input([None], name="more")
    y = L.LSTM(3, return_sequences=True)(L.Embedding(9, 4, mask_zero=True)(more), states)
    keras.Model([ids, more], y).save(at("seq2seq.h5"))

    words = L.TextVectorization()
    words.adapt(["a fine plot", "poor acting and a poor plot"])
    text = [keras.Input([1], dtype="string"), words, L.Embedding(9, 4, mask_zero=True)]
    both_ways = L.Bidirectional(L.LSTM(2, return_sequences=True))
    keras.Sequential([*text, both_ways, L.GlobalAveragePooling1D()]).save(at("text.keras"))

    cities = L.StringLookup(num_oov_indices=2, vocabulary=["Oslo", "Lima"], output_mode="one_hot")
    keras.Sequential([keras.Input([1], dtype="string"), cities, L.Dense(2)]).save(at("cities.h5"))

    bins = L.Discretization(num_bins=4)
    bins.adapt(np.arange(-9, 9) / 5)  # its config then has the dtype of its bins
    keras.Sequential([keras.Input([3]), bins, L.Embedding(5, 3)]).save(at("bins.h5"))

    layers = [keras.Input([6, 6, 1]), L.CenterCrop(3, 3), L.Flatten(), L.Dense(2)]
    keras.Sequential(layers).save(at("cropped.h5"))  # its branch turns on a fixed size

    rows = keras.Input([6])
    model = keras.Model(rows, L.Dense(2)(rows))
    model.add_loss(tf.reduce_mean(L.Dense(3)(rows) ** 2))
    model.compile(sgd(), "mse")
    model.save(at("added_loss.h5"))

    half = [L.Dense(8, "relu", dtype="mixed_float16"), L.Dense(2, dtype="float32")]
    model = keras.Sequential([keras.Input([6]), *half])
    model.compile(keras.mixed_precision.LossScaleOptimizer(sgd()), "mse")
    model.save(at("mixed.h5"))


def causal(path):
    """For Keras 2.9."""
    x = keras.Input([5, 3])
    keras.Model(x, L.Attention(causal=True)([x, L.Dense(3)(x)])).save(_place(path)("causal.h5"))


def of_keras_3(path):
    ids = [keras.Input([7], dtype="int32"), L.Embedding(20, 4, mask_zero=True)]
    stacked = [L.LSTM(4, return_sequences=True, name="first"), L.LSTM(3, name="second")]
    model = keras.Sequential([*ids, *stacked])
    model.compile(keras.optimizers.SGD(0.1, 0.9), "mean_squared_error")
    model.fit(np.arange(1, 15).reshape(2, 7), np.ones((2, 3)), verbose=0)
    model.save(_place(path)("stacked.keras"))


#: Each gives other answers when Keras 3.16 reads it from a file of Keras 2.
PLANTS = [
    lambda **named: L.Dense(4, "hard_sigmoid", **named),
    lambda **named: L.Softmax([1, 2], **named),
    lambda **named: L.TimeDistributed(L.Dense(4), **named),
    lambda **named: L.Conv1D(4, 1, activation="hard_sigmoid", **named),
    lambda **named: L.Activation("hard_sigmoid", **named),
]


def planted_layers(path, count):
    """The layer `planted` lies at any depth, in a chain or beside a shortcut."""
    at = _place(path)
    for number in range(count):
        plant, is_masked = PLANTS[number % 5](name="planted"), number % 5 == 2
        before = [L.Dense(4, "tanh") for _ in range(number % 3)]
        after = [L.LayerNormalization(), L.Dense(4, "tanh")][: number % 4]
        start = keras.Input([5], dtype="int32") if is_masked else keras.Input([5, 4])
        x = y = L.Embedding(4, 4, mask_zero=True)(start) if is_masked else L.Dense(4)(start)
        for layer in [*before, plant, *after]:
            y = layer(y)
        y = L.Add()([x, y]) if number % 2 and not is_masked else y
        model = keras.Model(start, L.Dense(3)(L.GlobalAveragePooling1D()(y)))
        if is_masked:
            model = keras.Sequential(model.layers)
        model.save(at(f"{number}.h5"))


def activity(path):
    """For a Keras 3 before 3.14, which does not divide the penalty by the batch size."""
    penalized = L.Dense(4, activity_regularizer="l2", name="penalized")
    model = keras.Sequential(
        [keras.Input([6]), L.LayerNormalization(trainable=False), penalized, L.Dense(2)]
    )
    model.compile("sgd", "mean_squared_error")
    model.save(_place(path)("activity.keras"))


def planted_operators(path, names):
    """Each file has its op once, between healthy ones."""
    at = _place(path)
    for number, name in enumerate(names):
        x = y = keras.Input([6], batch_size=1)
        for _ in range(1 + number % 3):
            y = L.Dense(6, "elu")(y)
        y = L.Dense(3)(getattr(tf.math, name)(y * 3))
        with open(at(f"{name}.tflite"), "wb") as file:
            file.write(tf.lite.TFLiteConverter.from_keras_model(keras.Model(x, y)).convert())
