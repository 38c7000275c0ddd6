"""Tables, composite values, parsing and state, as serving models have them."""

import os
import shutil
import tempfile

import numpy as np
import tensorflow as tf
from saving import save, trace

TEXT = tf.TensorSpec([None], tf.string)


def table(path, kind):
    """cat is 0 and dog is 1; any other word is 2."""
    model, words, ids = tf.Module(), ["cat", "dog"], tf.constant([0, 1], tf.int64)
    if kind == "mutable":
        model.table = tf.lookup.experimental.DenseHashTable(tf.string, tf.int64, 2, "", "-")
        model.table.insert(tf.constant(words), ids)
    elif kind == "buckets":
        pairs = tf.lookup.KeyValueTensorInitializer(words, ids)
        model.table = tf.lookup.StaticVocabularyTable(pairs, 1)
    else:
        model.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(words, ids), 2)
    save(path, lambda x: model.table.lookup(x), model, x=TEXT)


def asset(path):
    """The original file is gone by the time anyone loads the model."""
    folder, model = tempfile.mkdtemp(), tf.Module()
    with open(os.path.join(folder, "greeting.txt"), "w") as file:
        file.write("hello, ")
    model.greeting = tf.saved_model.Asset(file.name)
    save(path, lambda x: tf.io.read_file(model.greeting) + x, model, x=TEXT)
    shutil.rmtree(folder)


def tokens(path):
    def count(x):
        words = tf.strings.split(tf.strings.lower(x))
        return {"first": words[:, :1].flat_values, "count": words.row_lengths()}

    save(path, count, x=TEXT)


def ragged(path):
    save(path, lambda rows: tf.reduce_sum(rows, 1), rows=tf.RaggedTensorSpec([None, None]))


def sparse(path):
    model = tf.Module()
    model.weights = tf.Variable([[1.0], [10.0], [100.0]])
    spec = tf.SparseTensorSpec([None, 3])
    save(path, lambda sp: tf.sparse.sparse_dense_matmul(sp, model.weights), model, sp=spec)


def examples(path):
    features = {
        "size": tf.io.FixedLenFeature([], tf.float32, -1.0),
        "ids": tf.io.VarLenFeature(tf.int64),
    }

    def parse(x):
        parsed = tf.io.parse_example(x, features)
        return {"size": parsed["size"], "ids": tf.sparse.to_dense(parsed["ids"])}

    save(path, parse, x=TEXT)


def control_flow(path, kind):
    def nested(x, n):
        def step(i, x):
            return i + 1, tf.cond(i % 2 == 0, lambda: x * model.factor, lambda: x + 1)

        return tf.while_loop(lambda i, _: i < n, step, [0, x])[1]

    model = tf.Module()
    model.factor = tf.Variable(2.0)
    function = {
        "cond_in_loop": nested,
        "switch": lambda x, n: tf.switch_case(
            n, [lambda k=k: x * model.factor + k for k in range(4)]
        ),
        "scan": lambda x, n: tf.scan(lambda total, item: total * model.factor + item, x),
        "map": lambda x, n: tf.map_fn(lambda item: item * model.factor, x) + tf.cast(n, tf.float32),
    }[kind]
    save(path, function, model, x=[3], n=tf.TensorSpec([], tf.int32))


def generator(path):
    """Saved after one draw. The loaded model must go on where the live one does."""
    model = tf.Module()
    model.random = tf.random.Generator.from_seed(7, "philox")
    model.random.uniform([2])

    def noisy(x):
        return x + model.random.uniform([2])

    save(path, noisy, model, x=[2])
    return noisy


def accumulator(path):
    model = tf.Module()
    model.total = tf.Variable([1.0, 2.0])
    save(path, lambda x: model.total.assign_add(x), model, x=[2])


def signatures(path):
    model = tf.Module()
    model.weight = tf.Variable(3.0)
    encode = trace(lambda x: x * model.weight, x=[2])
    decode = trace(lambda code, shift: code / model.weight + shift, code=[2], shift=[])
    tf.saved_model.save(model, path, signatures={"encode": encode, "decode": decode})


def sharded(path):
    model = tf.Module()
    model.table = tf.Variable(np.arange(3000, dtype="float32").reshape(1000, 3))
    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=5000)
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    ids = tf.TensorSpec([None], tf.int32)
    save(path, lambda ids: tf.gather(model.table, ids), model, options, ids=ids)
    assert len(os.listdir(os.path.join(path, "variables"))) > 3


def tf1_graph(path, kind):
    v1 = tf.compat.v1
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.string if kind == "table" else tf.float32, [None])
        weight = v1.get_variable("weight", initializer=3.0, use_resource=True)
        if kind == "table":
            pairs = tf.lookup.KeyValueTensorInitializer(["cat", "dog"], [1.0, 2.0])
            y = tf.lookup.StaticHashTable(pairs, 0.0).lookup(x) * weight
        elif kind == "loop":  # as Switch and Merge nodes
            y = v1.while_loop(lambda i, _: i < 2, lambda i, v: (i + 1, v * weight), [0, x])[1]
        else:
            y = x * weight
        session.run(weight.initializer)
        v1.saved_model.simple_save(session, path, {"x": x}, {"y": y}, v1.tables_initializer())
