"""What differences and hiding places are made of."""

from dataclasses import dataclass

import numpy as np
import tensorflow as tf

#: Every difference maps rows of this many floats to rows of as many.
WIDTH = 16


@dataclass
class Model:
    """A model that is not yet saved, with the witness calls that show what it hides."""

    #: A Keras model, or else functions by the names of their signatures.
    body: object
    #: In order, each call's signature and inputs.
    calls: list
    #: The columns of its outputs have sizes of their own, so the truth takes each apart.
    by_column: bool = False


def serving(body, times=1, **inputs):
    """Describe a model with one signature, whose witness is one call or that call repeated."""
    if not isinstance(body, tf.keras.Model):
        body = {"serving_default": body}
    return Model(body, [("serving_default", inputs)] * times)


class Kit:
    """The seeded choices for one model. A trap and its twin make the same ones."""

    def __init__(self, seed, difference, faulty):
        self.rng = np.random.default_rng(seed)
        self.faulty = faulty
        #: A format that cannot hold variables sets this.
        self.frozen = False
        self.variables = []
        #: The options of `compile`, for a Keras model that is saved compiled.
        self.compiled = None
        self._difference = difference

    def core(self):
        """Return what differs between the releases, or else its healthy twin."""
        function = self._difference.function(self)
        if "xla" in self._difference.traits:
            return tf.function(function, jit_compile=True, autograph=False)
        return function

    def usual(self):
        """Return a function of rows that is healthy in both models."""
        weights = self.weights(WIDTH, WIDTH)
        return lambda x: tf.matmul(x, weights)

    def dense(self, units=WIDTH, gain=1.0, **options):
        """Return a dense layer with seeded weights."""
        weights = [gain * self.matrix(WIDTH, units), np.zeros(units, "float32")]
        return tf.keras.layers.Dense(units, weights=weights, **options)

    def matrix(self, rows, columns):
        return (self.rng.normal(size=(rows, columns)) / np.sqrt(rows)).astype("float32")

    def weights(self, rows, columns):
        values = self.matrix(rows, columns)
        return tf.constant(values) if self.frozen else self.variable(values)

    def variable(self, initial):
        self.variables.append(tf.Variable(initial))
        return self.variables[-1]

    def rows(self, count=8):
        """Return inputs from -1 to 1."""
        return self.rng.uniform(-1, 1, (count, WIDTH)).astype("float32")

    def integer(self, low, high):
        """Return an integer from `low` to `high`, both included."""
        return int(self.rng.integers(low, high + 1))

    def pick(self, *options):
        return options[self.integer(0, len(options) - 1)]

    def limit(self):
        """Return a threshold from 3 to 300, which inputs from -1 to 1 do not reach."""
        return round(3 * 100 ** float(self.rng.random()), 1)

    def statistic(self):
        """Return a function from rows to a scalar, and one that makes rows with a given value."""
        column = self.integer(0, WIDTH - 1)
        measure, in_numpy = self.pick(
            (tf.reduce_max, np.max),
            (tf.reduce_min, np.min),
            (tf.reduce_mean, np.mean),
            (lambda x: x[0, column], lambda x: x[0, column]),
        )
        rows = self.rows()
        return measure, lambda value: (rows - in_numpy(rows) + value).astype("float32")

    def condition(self):
        """Return a test of rows that fails from -1 to 1, and rows that pass it."""
        (measure, rows_at), limit = self.statistic(), self.limit()
        if self.pick(True, False):
            return lambda x: measure(x) > limit, rows_at(limit + 1)
        return lambda x: measure(x) < -limit, rows_at(-limit - 1)
