"""Reports about saving, loading and re-saving."""

import gc

import tensorflow as tf
from saving import save


def scale(path):
    model = tf.Module()
    model.weight = tf.Variable(3.0)
    save(path, lambda x: x * model.weight, model, x=[2])


def signature_alone(path):
    """Whatever holds the variable is collected before the call."""
    signature = tf.saved_model.load(path).signatures["serving_default"]
    gc.collect()
    return signature


def table_from_file(path):
    index, model = tf.lookup.TextFileIndex, tf.Module()
    columns = tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
    lines = tf.lookup.TextFileInitializer("animals.txt", *columns)
    model.table = tf.lookup.StaticHashTable(lines, -1)
    save(path, lambda x: model.table.lookup(x), model, x=tf.TensorSpec([None], tf.string))


def reference_variable(path):
    v1 = tf.compat.v1
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [2])
        weight = v1.Variable(3.0, use_resource=False)
        session.run(weight.initializer)
        v1.saved_model.simple_save(session, path, {"x": x}, {"y": x * weight})


def sparse_input(path):
    save(path, lambda sp: tf.sparse.to_dense(sp), sp=tf.SparseTensorSpec([1, 3]))


def takes_one_sparse_input(path):
    keys = sorted(tf.saved_model.load(path).signatures["serving_default"]._arg_keywords)
    assert keys == ["sp"], f"the input 'sp' became {keys}"


def spaced_name(path):
    serve = tf.function(lambda price: {"y": price * 2})
    signature = serve.get_concrete_function(tf.TensorSpec([2], name="unit price"))
    tf.saved_model.save(tf.Module(), path, signatures=signature)


def ragged_output(path):
    save(path, lambda x: tf.RaggedTensor.from_row_lengths(x, [1, 2]), x=[3])


def gather_nd(path):
    model = tf.Module()
    model.table = tf.Variable(tf.reshape(tf.range(9.0), [3, 3]))
    model.look_up = tf.function(lambda at: model.table.gather_nd(at))
    save(path, model.look_up, model, at=tf.TensorSpec([None, 2, 2], tf.int32))


def cond(path):
    model = tf.Module()
    model.weight = tf.Variable(3.0)

    def choose(x):
        return tf.cond(tf.reduce_sum(x) > 0, lambda: model.weight * x * x, lambda: -x)

    save(path, choose, model, x=[2])


def python_argument(path):
    model = tf.Module()
    model.scale = tf.function(lambda x, factor: x * factor)
    model.scale(tf.ones([2]), 2.0)
    tf.saved_model.save(model, path)


def takes_another_float(path):
    scale = tf.saved_model.load(path).scale
    assert scale(tf.ones([2]), 2.0).numpy().tolist() == [2, 2], (
        "the traced float gives another answer"
    )
    assert scale(tf.ones([2]), 3.0).numpy().tolist() == [3, 3], "the new float is passed over"
