"""The networks on which the comparison is scored. Their weights are seeded."""

import os

import numpy as np
import tensorflow as tf

K, L = tf.keras, tf.keras.layers


def _calibrated(model, shape):
    """Without the statistics of some batch, a deep network's answers fade to a constant."""
    for layer in model.submodules:
        if isinstance(layer, L.BatchNormalization):
            layer.momentum = 0.0
    model(np.random.uniform(-1, 1, (16, *shape)).astype("float32"), training=True)
    return model


def _application(kind, shape, **options):
    return _calibrated(kind(input_shape=shape, weights=None, classes=100, **options), shape)


def _attention(x, blocks):
    for _ in range(blocks):
        x = L.LayerNormalization()(x + L.MultiHeadAttention(4, 16)(x, x))
        x = L.LayerNormalization()(x + L.Dense(64)(L.Dense(128, "gelu")(x)))
    return x


def _convolutions(x, *widths):
    for width in widths:
        x = L.ReLU()(L.BatchNormalization()(L.Conv2D(width, 3, 2, "same")(x)))
    return x


def u_net(x):
    skip = L.Conv2D(16, 3, padding="same", activation="relu")(x)
    up = L.Conv2DTranspose(16, 3, 2, "same", activation="relu")(_convolutions(skip, 32))
    return L.Conv2D(2, 3, padding="same", activation="sigmoid")(L.Concatenate()([skip, up]))


def detector(x):
    """Boxes in pixels share an output with scores."""
    found = L.Reshape((-1, 8))(L.Conv2D(24, 3, padding="same")(_convolutions(x, 16, 32, 64)))
    centres, sizes = 640 * tf.sigmoid(found[..., :2]), 64 * tf.exp(found[..., 2:4])
    return tf.concat([centres - sizes, centres + sizes, tf.sigmoid(found[..., 4:])], -1)


def spectrum(x):
    magnitudes = tf.abs(tf.signal.stft(x, 400, 160))
    mel = tf.signal.linear_to_mel_weight_matrix(40, 257, 16000)
    return {
        "magnitudes": magnitudes,
        "log_mel": tf.math.log(tf.tensordot(magnitudes, mel, 1) + 1e-6),
    }


def amounts(x):
    """The first two columns are amounts of up to 100,000, and the others probabilities."""
    hidden = L.Dense(64, "relu")(L.Dense(64, "relu")(x))
    return tf.concat(
        [10 ** (2.5 + 2.5 * tf.tanh(L.Dense(2)(hidden))), L.Dense(3, "sigmoid")(hidden)], 1
    )


def _classifier(x):
    features = L.GlobalAveragePooling2D()(_convolutions(x, 16, 32, 64))
    return L.Softmax(dtype="float32")(L.Dense(10)(features))


BODIES = {
    "mobilenet": lambda x: _application(K.applications.MobileNetV2, x.shape[1:])(x),
    "resnet": lambda x: _application(K.applications.ResNet50, x.shape[1:])(x),
    "u_net": u_net,
    "detector": detector,
    "lstm": lambda x: L.Dense(4)(L.LSTM(64)(L.LSTM(64, return_sequences=True)(x))),
    "gru_tagger": lambda x: L.Dense(9, "softmax")(
        L.Bidirectional(L.GRU(32, return_sequences=True))(20 * L.Embedding(1000, 32)(x))
    ),
    "transformer": lambda x: L.Dense(200)(_attention(20 * L.Embedding(1000, 64)(x), 4)),
    "vision_transformer": lambda x: L.Dense(10)(
        _attention(L.Reshape((-1, 64))(L.Conv2D(64, 8, 8)(x)), 4)[:, 0]
    ),
    "spectrum": spectrum,
    "amounts": amounts,
    "mixed_float16": _classifier,
    "mixed_bfloat16": lambda x: tf.cast(L.Dense(10)(_attention(L.Dense(64)(x), 2)), tf.float32),
}


def export(path, name, shape, dtype):
    K.utils.set_random_seed(0)
    K.mixed_precision.set_global_policy(name if name.startswith("mixed") else "float32")
    x = K.Input(shape, dtype=dtype)
    model = K.Model(x, BODIES[name](x))
    if name in ("u_net", "detector", "mixed_float16"):
        _calibrated(model, shape)
    module = tf.Module()
    module.weights = model.variables
    serve = tf.function(lambda x: model(x, training=False))
    signature = serve.get_concrete_function(tf.TensorSpec([None, *shape], dtype, "x"))
    tf.saved_model.save(module, path, signatures=signature)


def _separable(x):
    for _ in range(3):
        x = L.Conv2D(48, 1, activation="relu")(L.DepthwiseConv2D(3, padding="same")(x))
    return x


#: Each takes rows of this shape. One that gives ten values classifies, and any other denoises.
SMALL = {
    "dense": ((48,), lambda x: L.Dense(10, "softmax")(L.Dense(64, "relu")(x))),
    "autoencoder": ((96,), lambda x: L.Dense(96)(L.Dense(24, "relu")(L.Dense(64, "relu")(x)))),
    "convolutional": (
        (12, 12, 3),
        lambda x: L.Dense(10, "softmax")(
            L.Flatten()(
                L.Conv2D(32, 3, 2, activation="relu")(L.Conv2D(16, 3, activation="relu")(x))
            )
        ),
    ),
    "keywords": (
        (12, 8, 1),
        lambda x: L.Dense(10)(L.Flatten()(_separable(L.Conv2D(48, 3, 2, activation="relu")(x)))),
    ),
    "temporal": (
        (32, 8),
        lambda x: L.Conv1D(8, 5, padding="same")(
            L.Conv1D(48, 5, padding="same", activation="tanh")(x)
        ),
    ),
}


def quantize(path, to):
    """Write each small network in two quantizations, with its rows.

    A file in `scaled` also has the answers to its rows times 0.9, as if those were the right ones.
    """
    for folder in ("models", "rows", "scaled"):
        os.makedirs(f"{to}/{folder}")
    for number, (name, (shape, body)) in enumerate(SMALL.items()):
        for mode in ("dynamic", "int8_io" if number % 2 else "int8"):
            key = f"{name}_{mode}"
            model, rows = _trained(key, shape, body)
            content = _converted(model, rows, mode)
            with open(f"{to}/models/{key}.tflite", "wb") as file:
                file.write(content)
            np.savez(f"{to}/rows/{key}.npz", **{key: rows})
            np.savez(f"{to}/scaled/{key}.npz", **{key: rows}, **_answers(content, key, 0.9 * rows))
    export(path, "amounts", [2], "float32")


def _trained(key, shape, body):
    K.utils.set_random_seed(0)
    centres, classes = np.random.uniform(-1, 1, (10, *shape)), np.random.randint(10, size=1024)
    rows = (centres[classes] / 4 + np.random.uniform(-1, 1, (1024, *shape))).astype("float32")
    x = K.Input(shape, name=key)
    model = K.Model(x, body(x))
    if model.output_shape[1:] == (10,):
        logits = model.layers[-1].activation is not K.activations.softmax
        model.compile("adam", K.losses.SparseCategoricalCrossentropy(logits))
        model.fit(rows, classes, epochs=3, verbose=0)
    else:
        model.compile("adam", "mse")
        model.fit(rows, rows, epochs=3, verbose=0)
    return model, rows[:128]


def _converted(model, rows, mode):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if mode != "dynamic":
        converter.representative_dataset = lambda: ([row[None]] for row in rows)
    if mode == "int8_io":
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def _answers(content, key, rows):
    runner = tf.lite.Interpreter(model_content=content).get_signature_runner()
    scale, zero_point = runner.get_input_details()[key]["quantization"]
    if scale:
        rows = (np.rint(rows / scale) + zero_point).clip(-128, 127).astype("int8")
    return runner(**{key: rows})
