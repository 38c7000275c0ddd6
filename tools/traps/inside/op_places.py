"""Hiding places that are made of TensorFlow's ops.

Each function puts `kit.core()` where inputs from -1 to 1 are unlikely to show it, and returns the
model with the witness calls that do.
"""

import numpy as np
import tensorflow as tf
from choosing import Parts
from kit import WIDTH, Model, serving

PLACES = Parts()


def _branch(kit):
    """Return a function that gives the core's answer if a flag is set, or else a healthy one."""
    core, usual = kit.core(), kit.usual()
    return lambda flag, x: tf.cond(flag, lambda: core(x), lambda: usual(x))


@PLACES.add("ops")
def plain(kit):
    core = kit.core()
    return serving(lambda x: {"y": core(x)}, x=kit.rows())


@PLACES.add("ops signatures")
def second_signature(kit):
    core, usual, name = kit.core(), kit.usual(), kit.pick("embed", "score", "transform")
    body = {"serving_default": lambda x: {"y": usual(x)}, name: lambda x: {"y": core(x)}}
    return Model(body, [(name, {"x": kit.rows()}), ("serving_default", {"x": kit.rows()})])


@PLACES.add("ops signatures asserts")
def refusing_signature(kit):
    core, usual, least = kit.core(), kit.usual(), kit.pick(0.0, kit.limit())

    def predict(x):
        with tf.control_dependencies([tf.debugging.assert_greater_equal(x, least)]):
            return {"y": core(tf.identity(x))}

    body = {"serving_default": lambda x: {"y": usual(x)}, "predict": predict}
    calls = [("predict", {"x": kit.rows() + least + 2}), ("serving_default", {"x": kit.rows()})]
    return Model(body, calls)


@PLACES.add("ops")
def threshold(kit):
    branch, (test, rows) = _branch(kit), kit.condition()
    return serving(lambda x: {"y": branch(test(x), x)}, x=rows)


@PLACES.add("ops")
def scaled_threshold(kit):
    """The graph compares a normalized value, so its constant is not the input's threshold."""
    branch, (measure, rows_at) = _branch(kit), kit.statistic()
    mean, spread, limit = kit.limit(), kit.limit(), float(kit.integer(2, 4))
    rows = rows_at(mean + spread * (limit + 1))
    return serving(lambda x: {"y": branch(measure((x - mean) / spread) > limit, x)}, x=rows)


@PLACES.add("ops")
def narrow_window(kit):
    branch, (measure, rows_at), low = _branch(kit), kit.statistic(), kit.limit()
    high = low + kit.pick(0.1, 0.5, 2.0)

    def serve(x):
        return {"y": branch((measure(x) > low) & (measure(x) < high), x)}

    return serving(serve, x=rows_at((low + high) / 2))


@PLACES.add("ops")
def integer_mode(kit):
    branch, wanted = _branch(kit), kit.integer(11, 5000)

    def serve(x, mode):
        return {"y": branch(tf.equal(mode, wanted), x)}

    return serving(serve, x=kit.rows(), mode=np.int32(wanted))


@PLACES.add("ops")
def switch_case(kit):
    count = kit.integer(4, 9)
    arms, wanted = [kit.usual() for _ in range(count)], kit.integer(2, count - 2)
    arms[wanted] = kit.core()

    def serve(x, mode):
        return {"y": tf.switch_case(mode, [lambda arm=arm: arm(x) for arm in arms])}

    return serving(serve, x=kit.rows(), mode=np.int32(wanted))


@PLACES.add("ops strings")
def string_mode(kit):
    branch = _branch(kit)
    wanted = f"{kit.pick('precise', 'legacy', 'night')}-{kit.integer(1, 99)}"

    def serve(x, mode):
        return {"y": branch(tf.equal(mode, wanted), x)}

    return serving(serve, x=kit.rows(), mode=np.array(wanted))


@PLACES.add("ops")
def two_switches(kit):
    """One boolean input must be set while another is not."""
    branch = _branch(kit)

    def serve(x, refine, fast):
        return {"y": branch(refine & ~fast, x)}

    return serving(serve, x=kit.rows(), refine=np.True_, fast=np.False_)


@PLACES.add("ops")
def nested_conds(kit):
    branch, usual, (test, rows) = _branch(kit), kit.usual(), kit.condition()
    limit = kit.limit()

    def serve(x, level):
        return {"y": tf.cond(test(x), lambda: branch(level > limit, x), lambda: usual(x))}

    return serving(serve, x=rows, level=np.float32(limit + 1))


@PLACES.add("ops")
def called_function(kit):
    """The branch is two function calls deep."""
    branch, (test, rows) = _branch(kit), kit.condition()
    inner = tf.function(lambda x: branch(test(x), x), autograph=False)
    outer = tf.function(lambda x: inner(x) / 2, autograph=False)
    return serving(lambda x: {"y": outer(x)}, x=rows)


@PLACES.add("ops")
def where(kit):
    core, usual, limit = kit.core(), kit.usual(), kit.limit()
    return serving(
        lambda x: {"y": tf.where(x > limit, core(x), usual(x))}, x=kit.rows() + limit + 2
    )


@PLACES.add("ops")
def multiplied_gate(kit):
    core, usual, (test, rows) = kit.core(), kit.usual(), kit.condition()
    return serving(lambda x: {"y": usual(x) + tf.cast(test(x), tf.float32) * core(x)}, x=rows)


@PLACES.add("ops")
def relu_gate(kit):
    """The gate holds no comparison."""
    core, usual, (measure, rows_at), limit = kit.core(), kit.usual(), kit.statistic(), kit.limit()

    def serve(x):
        return {"y": usual(x) + tf.minimum(tf.nn.relu(measure(x) - limit), 1.0) * core(x)}

    return serving(serve, x=rows_at(limit + 2))


@PLACES.add("ops")
def idle_loop(kit):
    core, usual, (measure, rows_at), limit = kit.core(), kit.usual(), kit.statistic(), kit.limit()

    def serve(x):
        turns = tf.cast(tf.clip_by_value(measure(x) / limit, 0.0, 3.0), tf.int32)

        def turn(i, y):
            return i + 1, tf.ensure_shape(y + core(x), [None, WIDTH])

        return {"y": tf.while_loop(lambda i, _: i < turns, turn, [0, usual(x)])[1]}

    return serving(serve, x=rows_at(1.5 * limit))


@PLACES.add("ops")
def large_batch(kit):
    branch, size = _branch(kit), kit.integer(9, 200)
    return serving(lambda x: {"y": branch(tf.shape(x)[0] > size, x)}, x=kit.rows(size + 1))


@PLACES.add("ops")
def constant_output(kit):
    """The output is zero until the inputs pass a threshold."""
    core, usual, limit = kit.core(), kit.usual(), kit.limit()

    def serve(x):
        return {"features": usual(x), "y": core(x) * tf.floor(tf.minimum(tf.abs(x) / limit, 1.0))}

    return serving(serve, x=kit.rows() + limit + 2)


@PLACES.add("ops")
def saturated_output(kit):
    """The model expects inputs around a mean, and its sigmoid gives 0 or 1 far from there."""
    core, mean = kit.core(), 100 + kit.limit()

    def serve(x):
        return {"y": tf.sigmoid(core(tf.clip_by_value(x - mean, -1.0, 1.0)) + (x - mean))}

    return serving(serve, x=kit.rows() + mean)


@PLACES.add("ops")
def some_columns(kit):
    core, spare, start = kit.core(), kit.weights(WIDTH, kit.integer(50, 400)), kit.integer(1, 40)

    def serve(x):
        wide = tf.matmul(x, spare)
        return {"y": tf.concat([wide[:, :start], core(x)[:, 5:7], wide[:, start:]], 1)}

    return serving(serve, x=kit.rows())


@PLACES.add("ops")
def late_rows(kit):
    """Only the rows after the first few of a batch show it, and there is no branch."""
    core, usual, first = kit.core(), kit.usual(), kit.integer(4, 24)

    def serve(x):
        return {"y": tf.concat([usual(x)[:first], core(x)[first:]], 0)}

    return serving(serve, x=kit.rows(first + 8))


@PLACES.add("ops")
def argmax_only(kit):
    core, usual = kit.core(), kit.usual()
    return serving(lambda x: {"label": tf.argmax(core(x) + 4 * usual(x), 1)}, x=kit.rows(128))


@PLACES.add("ops")
def flag_only(kit):
    core, limit = kit.core(), 20 + kit.limit()
    rows = kit.rows(128) * np.geomspace(limit / 20, limit * 4, 128, dtype="float32")[:, None]
    return serving(lambda x: {"alarm": tf.reduce_max(core(x), 1) > limit}, x=rows)


def _counting(kit, first, choose):
    calls = kit.variable(np.float32(0))
    return serving(lambda x: {"y": choose(calls.assign_add(1) >= first, x)}, first, x=kit.rows())


@PLACES.add("ops state")
def kth_call(kit):
    core, usual = kit.core(), kit.usual()
    return _counting(
        kit, kit.integer(3, 14), lambda due, x: usual(x) + tf.cast(due, tf.float32) * core(x)
    )


@PLACES.add("ops state")
def late_call(kit):
    """A branch runs only after a long warm-up."""
    return _counting(kit, kit.integer(20, 100), _branch(kit))


@PLACES.add("ops state")
def delay_line(kit):
    """Each call gives what an earlier call computed, and there is no counter."""
    core, usual, depth = kit.core(), kit.usual(), kit.integer(3, 12)
    line = kit.variable(np.zeros((depth, WIDTH), "float32"))

    def serve(x):
        moved = line.assign(tf.concat([line[1:], core(x)[:1]], 0))
        return {"y": usual(x) + moved[0]}

    return serving(serve, depth, x=kit.rows())


@PLACES.add("ops state signatures")
def shared_state(kit):
    core, usual, name = kit.core(), kit.usual(), kit.pick("adapt", "update")
    offset = kit.variable(np.zeros(WIDTH, "float32"))

    def write(x):
        with tf.control_dependencies([offset.assign(core(x)[0])]):
            return {"total": tf.reduce_sum(x, 1)}

    body = {"serving_default": lambda x: {"y": usual(x) + offset}, name: write}
    return Model(body, [(name, {"x": kit.rows()}), ("serving_default", {"x": kit.rows()})])


@PLACES.add("ops ports")
def second_port(kit):
    core, usual = kit.core(), kit.usual()
    split = kit.pick(
        lambda both: tf.split(tf.concat(both, 1), 2, 1),
        lambda both: tf.unstack(tf.stack(both, 1), axis=1),
        tf.identity_n,
    )

    def serve(x):
        first, second = split([usual(x), core(x)])
        return {"first": first, "second": second}

    return serving(serve, x=kit.rows())


@PLACES.add("ops")
def second_output(kit):
    heads = [kit.usual() for _ in range(kit.integer(2, 12))]
    heads[kit.integer(1, len(heads) - 1)] = kit.core()
    return serving(lambda x: {f"y{i:02}": head(x) for i, head in enumerate(heads)}, x=kit.rows())


@PLACES.add("ops")
def idle_count(kit):
    """One output is healthy and moves. The other is a count that usually stays zero."""
    core, usual, limit = kit.core(), kit.usual(), 20 + kit.limit()

    def serve(x):
        return {"y": usual(x), "outliers": tf.reduce_sum(tf.cast(core(x) > limit, tf.int32), 1)}

    return serving(serve, x=kit.rows(64) * 2 * limit)
