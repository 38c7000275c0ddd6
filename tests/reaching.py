"""Models that reach outside their folder, and one that is full of private data."""

import os

import numpy as np
import tensorflow as tf


def reaches(path, how, place):
    """`place` is a folder that the test has made, or the port on which it listens."""

    def serve(x):
        if how == "reads":
            note = tf.io.read_file(f"{place}/note.txt")
            tf.print(note)
            x *= tf.cast(tf.strings.length(note), tf.float32)
        elif how == "writes":
            tf.io.write_file(f"{place}/kept.txt", tf.strings.as_string(x[0]))
        elif how == "lists":
            names = tf.io.matching_files(f"{place}/*")
            tf.print(names)
            x += tf.cast(tf.size(names), tf.float32)
        else:
            address, data = f"grpc://127.0.0.1:{place}", tf.data.Dataset.range(3)
            tf.print(tf.data.experimental.service.register_dataset(address, data))
        return {"y": x}

    traced = tf.function(serve, autograph=False).get_concrete_function(tf.TensorSpec([2], name="x"))
    tf.saved_model.save(tf.Module(), path, signatures=traced)


def secretive(path, word, number):
    """Its resize differs between 2.15 and 2.22, and XLA refuses its strings."""
    with open("words.txt", "w") as file:
        file.write(f"{word}asset\nother\n")
    model, lookup = tf.Module(), tf.lookup
    model.file = lookup.StaticHashTable(
        lookup.TextFileInitializer(os.path.abspath("words.txt"), tf.string, -2, tf.int64, -1), -1
    )
    model.words = lookup.StaticHashTable(
        lookup.KeyValueTensorInitializer([f"{word}vocabulary"], [7]), 0
    )
    model.label = tf.Variable(f"{word}variable")
    model.weights = tf.Variable(
        np.full([4, 4, 1], number, "float32") * np.eye(4, dtype="f")[..., None] + 1
    )

    def serve(name, image):
        tf.print(name, image, model.label, model.weights, model.file.export(), summarize=-1)
        joined = tf.strings.join([name, model.label, f"{word}constant"])
        ids = tf.cast(model.file.lookup(name), tf.int32) + model.words.lookup(name)
        resize = tf.function(lambda x: tf.image.resize(x, [12, 12]), jit_compile=True)
        return {"joined": joined, "ids": ids, "large": resize(image * model.weights)}

    specs = tf.TensorSpec([None], tf.string, "name"), tf.TensorSpec([None, 4, 4, 1], name="image")
    tf.saved_model.save(model, path, tf.function(serve).get_concrete_function(*specs))


def hashes(path, word):
    """XLA refuses its first op, which reads the user's text, a variable and a constant."""
    model = tf.Module()
    model.label = tf.Variable(f"{word}variable")

    def serve(name):
        joined = tf.strings.join([name, model.label, f"{word}constant"], f"{word}separator")
        return {"y": tf.strings.to_hash_bucket_fast(joined, 1000)}

    spec = tf.TensorSpec([None], tf.string, "name")
    tf.saved_model.save(model, path, tf.function(serve).get_concrete_function(spec))


def forgiving(path, place):
    """Its dataset swallows the error of a file that it cannot read."""

    def serve(x):
        lines = tf.data.Dataset.from_tensors(place).map(tf.io.read_file).ignore_errors()
        return {"y": x + lines.reduce(0.0, lambda count, _: count + 1)}

    traced = tf.function(serve).get_concrete_function(tf.TensorSpec([2], name="x"))
    tf.saved_model.save(tf.Module(), path, signatures=traced)


def configured(path):
    """Its layer is saved with an empty config. The test gives the class that reads a file."""

    class Scale(tf.keras.layers.Layer):
        def __init__(self, **options):
            super().__init__(**options)

        def call(self, x):
            return 2 * x

    x = tf.keras.Input([2], name="x")
    tf.keras.Model(x, Scale()(x)).save(path, save_format="h5")
