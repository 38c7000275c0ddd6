"""Models that hide a real difference between 2.15.1 and 2.22.0, for `support.export`."""

import os

import numpy as np
import tensorflow as tf

TILES = tf.TensorSpec([None, 4, 4, 1], name="tiles")


def enlarged(tiles):
    """XLA's bilinear resize was wrong on 2.15.1, and is right on 2.22.0."""
    larger = tf.function(lambda x: tf.image.resize(x, [12, 12]), jit_compile=True)(tiles)
    return tf.reshape(larger, [-1, 144])[:, 48:56]


def write(path, keep=(), **functions):
    module = tf.Module()
    module.keep = list(keep)
    traced = {name: tf.function(f).get_concrete_function(TILES) for name, f in functions.items()}
    tf.saved_model.save(module, path, signatures=traced)


def mean(tiles):
    return tf.reduce_mean(tiles, [1, 2])


def in_graphs(path):
    memory, calls, written = tf.Variable(tf.zeros([8])), tf.Variable(0), tf.Variable(tf.zeros([8]))

    def late(tiles):
        memory.assign(memory / 2 + enlarged(tiles)[0])
        return {"y": mean(tiles) + tf.cast(calls.assign_add(1) > 3, tf.float32) * memory}

    def remember(tiles):
        written.assign(enlarged(tiles)[0])
        return {"y": mean(tiles)}

    def remember_late(tiles):
        if calls.assign_add(1) > 40:
            written.assign(enlarged(tiles)[0])
        return {"y": mean(tiles)}

    def recall(tiles):
        return {"y": mean(tiles) + written}

    def only_positive(tiles):
        with tf.control_dependencies([tf.debugging.assert_positive(tiles)]):
            return {"y": enlarged(tiles + 0)}

    def branch(tiles):
        return {"y": enlarged(tiles) if tf.reduce_min(tiles) > 40 else mean(tiles) * tf.ones([8])}

    def unreachable(tiles):
        return {"y": enlarged(tiles) if tf.sin(tiles[0, 0, 0, 0]) > 1.5 else mean(tiles)}

    def whole_numbers(tiles):
        return {"mean": mean(tiles), "y": enlarged(tf.round(tiles / 4))}

    def unit_range(tiles):
        return {"mean": mean(tiles), "y": enlarged(tf.minimum(tiles, 1))}

    def flag(tiles):
        return {"y": tf.reduce_max(tf.sin(enlarged(tiles)), 1) > 2}

    def heads(tiles):
        return tf.concat([mean(tiles), mean(tiles) * 2, enlarged(tiles)[:, :1], -mean(tiles)], 1)

    def bucket(tiles):
        level = tf.raw_ops.Bucketize(input=tiles[:, 0, 0, 0], boundaries=[0.0, 7e4, 7.1e4])
        return {"y": tf.reduce_sum(tf.one_hot(level, 4) * heads(tiles), 1)}

    def head(tiles):
        usual = tf.where(tiles[0, 1, 0, 0] > 0.5, 3, tf.cast(tiles[0, 1, 0, 0] > 0, tf.int32))
        index = tf.where(tiles[0, 0, 0, 0] > 900, 2, usual)
        return {"y": tf.gather(heads(tiles), index, axis=1)}

    def late_turn(tiles):
        y = mean(tiles) * tf.ones([8])
        for turn in tf.range(tf.cast(tf.clip_by_value(tiles[0, 0, 0, 0], 1, 400), tf.int32)):
            y += tf.cast(turn >= 300, tf.float32) * enlarged(tiles)
        return {"y": y}

    def delayed(tiles):
        queue = ring.assign(tf.concat([ring[1:], tiles[:1]], 0))
        return {"y": mean(tiles) + enlarged(queue[:1])}

    def spend(tiles):
        budget.assign(tf.maximum(budget - 1, 0))
        return {"y": mean(tiles)}

    def overdrawn(tiles):
        return {"y": mean(tiles) + budget / 100 + tf.exp(-9 * budget) * enlarged(tiles)}

    def put(tiles):
        return {"y": total.assign_add(tf.reduce_sum(tiles))}

    budget, total = tf.Variable(100.0), tf.Variable(0.0)
    write(f"{path}/budget", [budget], spend=spend, serving_default=overdrawn)
    write(f"{path}/ledger", [total], put=put, get=lambda tiles: {"y": mean(tiles) + total})
    with open(f"{path}/prices.csv", "w") as file:
        file.write("tea,2.0\nrice,3.0\nsalt,5.0\n")
    prices = tf.lookup.TextFileInitializer(file.name, tf.string, 0, tf.float32, 1, delimiter=",")
    module = tf.Module()
    module.table = tf.lookup.StaticHashTable(prices, 0.0)
    price = tf.function(module.table.lookup).get_concrete_function(tf.TensorSpec([None], tf.string))
    tf.saved_model.save(module, f"{path}/priced", signatures=price)
    os.remove(file.name)
    ring = tf.Variable(tf.zeros([40, 4, 4, 1]))
    write(f"{path}/delayed", [ring], serving_default=delayed)
    for function in (bucket, head, late_turn, branch, unreachable, whole_numbers, unit_range, flag):
        write(f"{path}/{function.__name__}", serving_default=function)
    write(f"{path}/plain", serving_default=lambda tiles: {"y": enlarged(tiles)})
    write(f"{path}/late", [memory, calls], serving_default=late)
    write(f"{path}/shared", [written], remember=remember, serving_default=recall)
    write(f"{path}/shared_late", [written, calls], remember=remember_late, serving_default=recall)
    write(f"{path}/second", predict=only_positive, prepare=lambda tiles: {"y": mean(tiles)})
    write(f"{path}/healthy", serving_default=lambda tiles: {"y": tf.sin(tiles), "v": tf.ones([2])})
    with tf.Graph().as_default() as graph:
        tiles = tf.compat.v1.placeholder(TILES.dtype, TILES.shape, "tiles")
        both = tf.concat([mean(tiles) * tf.ones([8]), enlarged(tiles)], 1)
        tf.split(both, 2, 1, name="halves")
    tf.io.write_graph(graph, path, "ports.pb", as_text=False)
    with tf.Graph().as_default() as graph:
        tiles = tf.compat.v1.placeholder(TILES.dtype, TILES.shape, "tiles")
        refine = tf.cast(tf.compat.v1.placeholder_with_default(False, [], "refine"), tf.float32)
        tf.add(mean(tiles), refine * enlarged(tiles), name="y")
    tf.io.write_graph(graph, path, "optional.pb", as_text=False)

    def long_tail(rows):
        return {
            "y": rows[:, 0]
            + enlarged(tf.reshape(tf.reduce_sum(rows[:, 70:], 1), [-1, 4, 4, 1]))[:, :1]
        }

    traced = tf.function(long_tail).get_concrete_function(tf.TensorSpec([None, None, 16]))
    tf.saved_model.save(tf.Module(), f"{path}/long_tail", signatures=traced)


def in_steps(path):
    def last_positive(tiles):
        """XLA takes another element, and the same one on both releases."""
        row = tf.concat([tf.exp(tf.reshape(tiles[0], [16])), [-1.0]], 0)
        return tf.boolean_mask(row, row > 0)[-1]

    def both(tiles):
        return {"y": tf.image.resize(tiles, [12, 12]) + last_positive(tiles)}

    def swapped(tiles):
        return {"y": 2 - tf.transpose(tiles[:, :, :, 0], [0, 2, 1])}

    write(f"{path}/wrong_on_both", serving_default=both)
    write(f"{path}/wrong_alike", serving_default=lambda tiles: {"y": last_positive(tiles)})
    write(f"{path}/swapped", serving_default=swapped)


def in_keras(path):
    keras, layers = tf.keras, tf.keras.layers
    os.mkdir(path)
    keras.utils.set_random_seed(2)
    tiles = keras.Input([4, 4, 1], name="tiles")
    compiled = keras.Model(tiles, layers.Flatten()(layers.Resizing(12, 12)(tiles)))
    compiled.compile("sgd", keras.losses.Huber(), jit_compile=True)
    compiled.save(f"{path}/compiled.keras")
    weather = keras.Input([2], name="weather")
    usual = layers.Normalization(mean=[98000, 1.6e9], variance=[900, 1e10])(weather)
    both = layers.Concatenate()([usual, layers.Dense(3, "hard_sigmoid")(usual)])
    keras.Model(weather, layers.Dense(1)(both)).save(f"{path}/normalized.h5")
    ends = [keras.Input([2], name=name) for name in ("weight", "height")]
    keras.Model(ends, layers.Dense(2)(layers.Concatenate()(ends))).save(f"{path}/named.h5")


def in_tflite(path):
    from tensorflow.lite.tools import flatbuffer_utils

    def convert(name, model, *functions):
        made = tf.lite.TFLiteConverter.from_concrete_functions(functions, model).convert()
        return flatbuffer_utils.convert_bytearray_to_object(made), f"{path}/{name}.tflite"

    def traced(function, *shapes, dtype=tf.float32):
        specs = [tf.TensorSpec(shape, dtype) for shape in shapes]
        return tf.function(function).get_concrete_function(*specs)

    os.mkdir(path)
    tf.keras.utils.set_random_seed(3)
    lstm = tf.keras.Sequential([tf.keras.Input([6, 2], batch_size=1), tf.keras.layers.LSTM(4)])
    with open(f"{path}/lstm.tflite", "wb") as file:
        file.write(tf.lite.TFLiteConverter.from_keras_model(lstm).convert())
    row = np.linspace(-1, 1, 12).reshape(1, 6, 2)
    np.savez(f"{path}/lstm.npz", x=row, y=lstm(row))

    model, file = convert("nameless", tf.Module(), traced(lambda a, b: (a * b, a - b), [3], [3]))
    flatbuffer_utils.strip_strings(model)
    flatbuffer_utils.write_model(model, file)

    def branch(x):
        return tf.sin(x) if tf.reduce_max(x) > 300 else tf.cos(x)

    flatbuffer_utils.write_model(*convert("branch", tf.Module(), traced(branch, [4])))
    coarse = traced(lambda x: (x + 2**14) // 2**15, [8], dtype=tf.int32)
    flatbuffer_utils.write_model(*convert("coarse", tf.Module(), coarse))

    weights = np.arange(12, dtype="float32").reshape(4, 3)
    model, file = convert("newer", tf.Module(), traced(lambda x: x @ weights, [1, 4]))
    model.metadata, model.operatorCodes[0].version = [], 12
    flatbuffer_utils.write_model(model, file)
