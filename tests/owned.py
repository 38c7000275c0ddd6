"""Models whose answers a careless comparison gets wrong, with the data that their owners have.

They differ through XLA's bilinear resize, which gives other answers on 2.22.0 than on 2.15.1.
This file is joined to exports.py.
"""

import json

import numpy as np
import tensorflow as tf

IMAGE = tf.TensorSpec([None, 4, 4, 1], name="image")


def _logits(image, side):
    weights = np.random.RandomState(0).standard_normal([side * side, 6]).astype("float32")
    resize = tf.function(lambda x: tf.image.resize(x, [side, side]), jit_compile=True)
    return tf.reshape(resize(image), [-1, side * side]) @ weights


def _narrowed(x, dtype):
    return tf.cast(tf.cast(x, dtype), tf.float32)


_MIXTURES = {
    "amounts": lambda y, pixel: tf.concat([10 ** (2.5 + 2.5 * pixel), tf.sigmoid(y)], 1),
    "boxes": lambda y, pixel: tf.concat([320 + 320 * pixel, tf.sigmoid(y / 100)], 1),
    "float16": lambda y, pixel: tf.concat([640 * _narrowed(pixel, tf.float16), tf.sigmoid(y)], 1),
    "bfloat16": lambda y, pixel: tf.sigmoid(0.003 * y + _narrowed(pixel, tf.bfloat16)),
    "noise": lambda y, pixel: y + tf.random.normal([6], stddev=1e-6),
    "cancels": lambda y, pixel: 1e4 * y,
}


def mixed(path, mixture, faulty):
    def serve(image):
        return {"y": _MIXTURES[mixture](_logits(image, 12 if faulty else 8), image[:, 0, 0])}

    tf.saved_model.save(
        tf.Module(), path, tf.function(serve, autograph=False).get_concrete_function(IMAGE)
    )


def unit_images(path):
    """It is made for pixels from 0 to 1, and sees no more than white in any others."""
    serve = tf.function(lambda image: {"y": _logits(tf.clip_by_value(image, 0, 1), 12)})
    tf.saved_model.save(tf.Module(), path, serve.get_concrete_function(IMAGE))


def embedding(path):
    """It has no float input, and its sums cancel."""
    model = tf.Module()
    model.table = tf.Variable(
        1000 * np.random.RandomState(0).standard_normal([50, 256]).astype("f")
    )

    def serve(ids):
        return {"y": tf.reduce_sum(tf.gather(model.table, ids), 1) @ tf.transpose(model.table)}

    spec = tf.TensorSpec([None, 9], tf.int32, "ids")
    tf.saved_model.save(model, path, tf.function(serve).get_concrete_function(spec))


def wide(path):
    serve = tf.function(lambda x: {"mask": tf.repeat(x, 25_000, 1)}, autograph=False)
    tf.saved_model.save(
        tf.Module(), path, serve.get_concrete_function(tf.TensorSpec([None, 1], name="x"))
    )


def family(path):
    """A classifier, what its owner makes of it, and its labelled rows as a table and as images."""
    keras, random = tf.keras, np.random.RandomState(0)
    keras.utils.set_random_seed(0)
    classes = random.randint(3, size=300)
    pixels = (90 * random.rand(3, 8, 8, 1)[classes] + 165 * random.rand(300, 8, 8, 1)).astype(
        "uint8"
    )
    rows = pixels.astype("float32") / 255
    for index, (image, label) in enumerate(zip(pixels[:60], classes)):
        name = f"{path}/images/{('ant', 'bee', 'cat')[label]}/{index}.png"
        tf.io.write_file(name, tf.io.encode_png(image))
    with open(f"{path}/rows.jsonl", "w") as file:
        for row, label in zip(rows, classes.tolist()):
            print(json.dumps({"image": row.tolist(), "label": label}), file=file)

    def trained(name, labels):
        convolutions = [keras.layers.Conv2D(width, 3, activation="relu") for width in (16, 32)]
        layers = [
            *convolutions,
            keras.layers.Flatten(),
            keras.layers.Dense(3, "softmax", name="probs"),
        ]
        model = keras.Sequential([keras.Input([8, 8, 1], name="image"), *layers])
        model.compile(keras.optimizers.Adam(5e-3), "sparse_categorical_crossentropy")
        model.fit(rows, labels, epochs=8, verbose=0)
        model.save(f"{path}/{name}.h5", include_optimizer=False)
        return model

    model = trained("original", classes)
    trained("retrained", classes)
    trained("confused", np.minimum(classes, 1))
    for mode in ("float16", "dynamic", "int8"):
        converter = tf.lite.TFLiteConverter.from_keras_model(model)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_types = [tf.float16] * (mode == "float16")
        if mode == "int8":
            converter.representative_dataset = lambda: ([row[None]] for row in rows)
            converter.inference_input_type = converter.inference_output_type = tf.int8
        with open(f"{path}/{mode}.tflite", "wb") as file:
            file.write(converter.convert())


def keras_files(path):
    """Dropout that stays on, and a gate that Keras 3 changes but that saturates from 0 to 255."""
    keras = tf.keras
    keras.utils.set_random_seed(0)
    x = keras.Input([6], name="x")
    hidden = keras.layers.Dropout(0.5)(keras.layers.Dense(32, "relu")(x), training=True)
    keras.Model(x, keras.layers.Dense(1, name="sample")(hidden)).save(f"{path}/dropout.h5")
    gate = keras.layers.Dense(
        2, "hard_sigmoid", weights=[np.eye(64, 2) - np.eye(64, 2, -2), np.zeros(2)]
    )
    keras.Sequential([keras.Input([8, 8, 1]), keras.layers.Flatten(), gate]).save(f"{path}/gate.h5")
