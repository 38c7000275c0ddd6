"""Keras models as people keep them. This file is joined to exports.py."""

import json
import os
import sys

import h5py
import numpy as np
import tensorflow as tf

keras, layers = tf.keras, tf.keras.layers
X = np.random.RandomState(0).normal(size=(32, 6)).astype("float32")


def _mlp(*middle):
    return keras.Sequential(
        [keras.Input([6], name="x"), layers.Dense(8, "tanh"), *middle, layers.Dense(2)]
    )


def _trained(model, loss="mean_squared_error", optimizer="adam"):
    model.compile(optimizer, loss)
    model.fit(X, X[:, :2], batch_size=8, verbose=0)
    return model


def _in(path):
    os.makedirs(path, exist_ok=True)
    keras.utils.set_random_seed(0)
    return lambda name: os.path.join(path, name)


def compiled_files(path):
    """For Keras 2."""
    at, rate = _in(path), keras.optimizers.schedules.ExponentialDecay(0.1, 40, 0.1)
    _trained(_mlp(), optimizer=keras.optimizers.Adam(rate)).save(at("scheduled.h5"))
    model = _trained(_mlp())
    for name in ("resume.h5", "served", "archive.keras", "old_lr.h5"):
        model.save(at(name))
    with h5py.File(at("old_lr.h5"), "r+") as file:
        config = json.loads(file.attrs["training_config"])
        config["optimizer_config"] = {"class_name": "Adam", "config": {"lr": 0.001}}
        file.attrs["training_config"] = json.dumps(config)
        del file["optimizer_weights"]
    _trained(_mlp(), "mse").save(at("mse.h5"))
    _trained(_mlp(), keras.losses.MeanSquaredError()).save(at("loss_object.h5"))


def weights(path, builders):
    at, functions = _in(path), {"__name__": __name__}
    exec(builders, functions)
    names = "false_alarms activity image_norm masked_loss frozen_after_compiling repeated_ids"
    for name in ("plain", *names.split()):
        functions[name]().save_weights(at(f"{name}.h5"))
    model = _trained(functions["plain"]())
    tf.train.Checkpoint(model=model, optimizer=model.optimizer).save(at("training/ckpt"))
    model.save_weights(at("by_keras/ckpt"))
    for name in ("subclassed", "unflagged_dropout", "own_step"):
        model, example = functions[name]()
        model(example)
        model.save_weights(at(f"{name}.h5"))
    functions["module"]()[0].save(at("module/ckpt"))


def attending(path):
    """Five models attend to a history that may be empty, and one accumulates its gradients."""
    at = _in(path)
    item, history = (keras.Input([size], dtype="int32") for size in (1, 12))
    embedded = [layers.Embedding(500, 4, mask_zero=True)(ids) for ids in (item, history)]
    attended = layers.Flatten()(layers.Attention()(embedded))
    keras.Model([item, history], layers.Dense(1)(attended)).save(at("history.keras"))
    item, history = (keras.Input([size], dtype="int32", batch_size=2) for size in (1, 12))
    embedded = [layers.Embedding(500, 4, mask_zero=True)(ids) for ids in (item, history)]
    remembered = layers.GRU(3, stateful=True)(layers.Attention()(embedded))
    keras.Model([item, history], remembered).save(at("session.keras"))
    query, text = (keras.Input([], dtype="string") for _ in range(2))
    embedded = []
    for words, size in ((query, 1), (text, 12)):
        ids = layers.TextVectorization(vocabulary=list("abcdefgh"), output_sequence_length=size)
        embedded.append(layers.Embedding(10, 4, mask_zero=size > 1)(ids(words)))
    keras.Model([query, text], layers.Attention()(embedded)).save(at("text.keras"))
    for dtype, lookup in (  # what these do not know becomes 0, and is masked
        ("string", layers.StringLookup(vocabulary=[f"sku{n}" for n in range(50)])),
        ("int64", layers.IntegerLookup(vocabulary=list(range(50)))),
    ):
        item, history = inputs = [keras.Input([size], dtype=dtype) for size in (1, 12)]
        embedded = [
            layers.Embedding(51, 4, mask_zero=mask)(lookup(one))
            for one, mask in ((item, False), (history, True))
        ]
        keras.Model(inputs, layers.Attention()(embedded)).save(at(f"{dtype}.keras"))
    model = keras.Sequential([keras.Input([4]), layers.Dense(4, "tanh"), layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.1, gradient_accumulation_steps=4), "mse")
    model.save(at("accumulating.keras"))


def emptied(path):
    """Each attends to a history whose mask can be all false, and makes that mask in its own way."""
    at, ops = _in(path), keras.ops

    def save(name, inputs, values, mask=None):
        item = keras.Input([1], dtype="int32")
        query = layers.Embedding(50, 4)(item)
        masks = {} if mask is None else {"mask": [None, mask]}
        keras.Model([item, *inputs], layers.Attention()([query, values], **masks)).save(at(name))

    clicks, buys = (keras.Input([size], dtype="int32") for size in (20, 14))
    joined = layers.Concatenate()([clicks, buys])
    save("both.keras", [clicks, buys], layers.Embedding(50, 4, mask_zero=True)(joined))
    save("bound.keras", [clicks], layers.Embedding(50, 4)(clicks), ops.less(clicks, 49))
    events, valid = keras.Input([20, 4]), keras.Input([20], dtype="bool")
    save("flags.keras", [events, valid], events, valid)
    packed = keras.Input([20, 5])
    save("packed.keras", [packed], packed[:, :, :4], ops.cast(packed[:, :, 4], "bool"))


def looked_up(path):
    """Each makes its own ids for an embedding, and none of those can be negative."""
    at, words = _in(path), list("abcdefgh")
    for name, dtype, ids in (
        ("text", "string", layers.TextVectorization(vocabulary=words, output_sequence_length=6)),
        ("number", "int64", layers.IntegerLookup(vocabulary=[10**6, 10**7, 10**10])),
        ("hashed", "string", layers.Hashing(10)),
        (
            "oov",
            "string",
            layers.StringLookup(vocabulary=words[:4], num_oov_indices=3, mask_token=""),
        ),
        ("bucket", "float32", layers.Discretization([-0.5, 0, 0.5])),
    ):
        pooled = [layers.Embedding(10, 4), layers.GlobalAveragePooling1D(), layers.Dense(1)]
        keras.Sequential([keras.Input([1], dtype=dtype), ids, *pooled]).save(at(f"{name}.keras"))
    many = layers.IntegerLookup(vocabulary=np.arange(50_000) + 10**7)
    model = keras.Sequential([keras.Input([1], dtype="int64"), many, layers.Embedding(50_001, 2)])
    model.save(at("many.keras"))
    model.export(at("exported"))


def masked(path):
    """For Keras 3. A functional file names each mask in its graph."""
    at = _in(path)

    def start():
        return [
            keras.Input([9], dtype="int32", name="ids"),
            layers.Embedding(20, 4, mask_zero=True),
        ]

    def lstms():
        return [layers.LSTM(5, return_sequences=True), layers.LSTM(3)]

    keras.Sequential([*start(), *lstms()]).save(at("lstm.keras"))
    both_ways = layers.Bidirectional(layers.GRU(4, return_sequences=True))
    keras.Sequential([*start(), both_ways, layers.GlobalAveragePooling1D()]).save(at("gru.keras"))
    (ids, embedding), (first, second) = start(), lstms()
    keras.Model(ids, second(first(embedding(ids)))).save(at("functional.keras"))
    _mlp().save(at("unzipped"), zipped=False)


def plain_files(path):
    at = _in(path)
    keras.Sequential([keras.Input([5, 3]), layers.LSTM(4)]).save(at("lstm.keras"))
    for name in ("dense.keras", "dense.h5"):
        _mlp().save(at(name))


OWN_LAYER = """
import tensorflow as tf


class Twice(tf.keras.layers.Layer):
    def call(self, x):
        return 2 * x
"""


def with_classes(path):
    """A class in a file whose name starts as Keras's does, and in a file that only imports it."""
    at = _in(path)
    with open(at("keras_layers.py"), "w") as file:
        file.write(OWN_LAYER)
    with open(at("reexports.py"), "w") as file:
        file.write("from keras_layers import Twice\nfrom tensorflow import tanh\n")
    sys.path.append(path)
    _mlp(__import__("keras_layers").Twice()).save(at("own.h5"))


def on_a_gpu(path):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session(config=v1.ConfigProto(allow_soft_placement=True)) as s:
        with tf.device("/device:GPU:0"):
            x = v1.placeholder("float32", [None, 6], name="x")
            tf.tanh(x @ v1.get_variable("w", [6, 2]), name="y")
        s.run(v1.global_variables_initializer())
        v1.train.Saver().save(s, _in(path)("ckpt"))


def hub_files(path, to_be):
    """`to_be` is where the folder will lie, since a file holds its encoder's path."""
    import tensorflow_hub as hub

    at, encoder = _in(path), tf.Module()
    encoder.w = tf.Variable(np.random.RandomState(0).normal(size=(6, 4)).astype("float32"))
    encoder.__call__ = tf.function(lambda x: tf.tanh(x @ encoder.w), [tf.TensorSpec([None, 6])])
    for name, handle in (("relative.h5", "encoder"), ("absolute.h5", f"{to_be}-encoder")):
        os.chdir(path)
        tf.saved_model.save(encoder, handle)
        stack = [keras.Input([6], name="x"), hub.KerasLayer(handle), layers.Dense(2)]
        keras.Sequential(stack).save(at(name))


def mlflow_folder(path):
    import cloudpickle

    class Twice(layers.Layer):
        def call(self, x):
            return 2 * x

    at = _in(path)
    os.mkdir(at("data"))
    _mlp(Twice()).save(at("data/model.h5"))
    with open(at("data/custom_objects.cloudpickle"), "wb") as file:
        cloudpickle.dump({"Twice": Twice}, file)
    texts = {"MLmodel": "flavors: {}", "requirements.txt": f"tensorflow=={tf.__version__}"}
    for name, text in texts.items():
        with open(at(name), "w") as file:
            file.write(text)


def with_a_lambda(path):
    _mlp(layers.Lambda(lambda x: x * 2)).save(os.path.join(_in(path)("lambda.h5")))


def forest(path):
    import tensorflow_decision_forests as forests

    model = forests.keras.RandomForestModel(num_trees=3, verbose=0)
    model.fit(X, (X[:, 0] > 0).astype("int32"), verbose=0)
    model.save(path)


def text_ops_in_tflite(path):
    import tensorflow_text as text

    module = tf.Module()
    module.tokenizer = text.FastWordpieceTokenizer(["[UNK]", "a", "b", "##a", "the", "hello"])
    serve = tf.function(lambda x: {"ids": module.tokenizer.tokenize(x).flat_values})
    concrete = serve.get_concrete_function(tf.TensorSpec([1], tf.string, name="x"))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], module)
    converter.allow_custom_ops = True
    with open(_in(path)("text.tflite"), "wb") as file:
        file.write(converter.convert())


def _healthy_stacks():
    """Each is the shape and dtype of the input, and the layers before the last."""
    table, image, steps, ids = (
        ([6], "float32"),
        ([8, 8, 1], "float32"),
        ([7, 3], "float32"),
        ([9], "int32"),
    )
    l2, pool = keras.regularizers.L2(0.01), layers.GlobalAveragePooling1D
    yield *table, [layers.Dense(8, "relu")]
    yield *table, [layers.Dense(8), layers.BatchNormalization(), layers.ReLU()]
    yield *table, [layers.Dense(8, "tanh"), layers.Dropout(0.4, seed=1)]
    yield *table, [layers.Dense(8, kernel_regularizer=l2), layers.LayerNormalization()]
    yield *table, [layers.Dense(8, activity_regularizer=l2), layers.GaussianNoise(0.1)]
    yield *table, [layers.Dense(8, trainable=False), layers.PReLU()]
    yield *table, [layers.Dense(8, kernel_constraint="unit_norm"), layers.ELU()]
    yield *image, [layers.Conv2D(4, 3, activation="relu"), layers.MaxPooling2D(), layers.Flatten()]
    yield *image, [layers.Conv2D(4, 3), layers.BatchNormalization(), layers.Flatten()]
    yield (
        *image,
        [layers.RandomFlip(), layers.RandomZoom(0.2), layers.Conv2D(3, 3), layers.Flatten()],
    )
    yield *image, [layers.SeparableConv2D(4, 3), layers.SpatialDropout2D(0.2), layers.Flatten()]
    yield *image, [layers.Conv2DTranspose(2, 3), layers.GlobalAveragePooling2D()]
    yield *steps, [layers.LSTM(5, dropout=0.2, recurrent_dropout=0.1)]
    yield *steps, [layers.Bidirectional(layers.GRU(4))]
    yield *steps, [layers.Masking(), layers.SimpleRNN(4)]
    yield *steps, [layers.Conv1D(4, 3, padding="causal"), pool()]
    yield *steps, [layers.TimeDistributed(layers.Dense(4, "gelu")), layers.Flatten()]
    yield *ids, [layers.Embedding(20, 4, mask_zero=True), layers.LSTM(4)]
    yield *ids, [layers.Embedding(20, 4), pool()]
    attention = layers.MultiHeadAttention(2, 3, dropout=0.1)
    yield *steps, [lambda x: attention(x, x), pool()]


def healthy_to_train(path):
    at, kinds = _in(path), keras.optimizers
    optimizers = [kinds.Adam, kinds.RMSprop, lambda: kinds.SGD(0.05, 0.9), kinds.legacy.Adam]
    optimizers += [lambda: kinds.AdamW(clipnorm=1.0), kinds.Adagrad, kinds.Nadam]
    losses = ["mse", "sparse_categorical_crossentropy", "binary_crossentropy", keras.losses.Huber()]
    for number, (shape, dtype, stack) in enumerate(_healthy_stacks()):
        x = y = keras.Input(shape, dtype=dtype, name="x")
        for layer in (*stack, layers.Dense(3, [None, "softmax", "sigmoid", None][number % 4])):
            y = layer(y)
        model, random = keras.Model(x, y), np.random.RandomState(number)
        model.compile(optimizers[number % 7](), losses[number % 4])
        targets = random.randint(2, size=(16, 1 if number % 4 == 1 else 3)).astype("float32")
        model.fit(random.uniform(0, 3, (16, *shape)).astype(dtype), targets, 8, verbose=0)
        model.save(at(f"m{number:02}" + [".h5", ".keras", ""][number % 3]))
