"""Hiding places that every input reaches, and that a careless comparison overlooks.

They put the difference beside large values, under randomness, or behind quantization.
"""

from dataclasses import replace

import numpy as np
import tensorflow as tf
from choosing import Parts
from kit import WIDTH, serving

PLACES = Parts()


def _by_column(kit, serve):
    return replace(serving(serve, x=kit.rows()), by_column=True)


@PLACES.add("ops")
def beside_amounts(kit):
    """Amounts from 1 to 100,000 share an output with probabilities."""
    core = kit.core()

    def serve(x):
        amounts = 10 ** (2.5 + 2.5 * tf.sin(x[:, :2]))
        return {"y": tf.concat([amounts, tf.sigmoid(core(x) / 4)], 1)}

    return _by_column(kit, serve)


@PLACES.add("ops")
def beside_boxes(kit):
    core = kit.core()

    def serve(x):
        boxes = 320 + 300 * tf.sin(x[:, :4])
        return {"y": tf.concat([boxes, tf.sigmoid(core(x) / 20)], 1)}

    return _by_column(kit, serve)


@PLACES.add("ops")
def many_decades(kit):
    """Each column is ten times the one before, and only the smallest have the difference."""
    core, usual, scales = kit.core(), kit.usual(), np.logspace(-3, 12, WIDTH, dtype="float32")
    return _by_column(kit, lambda x: {"y": tf.concat([core(x) / 1000, usual(x) * scales], 1)})


def _unseeded(op, x):
    """The builder sets a global seed, which the ops of `tf.random` would take."""
    return op(shape=tf.shape(x), dtype=tf.float32)


@PLACES.add("ops")
def faint_noise(kit):
    core = kit.core()

    def serve(x):
        return {"y": core(x) + 1e-7 * _unseeded(tf.raw_ops.RandomStandardNormal, x)}

    return serving(serve, x=kit.rows())


@PLACES.add("ops")
def under_dropout(kit):
    """The witness gives the dropout zeros, so that its truth is not random."""
    core, usual, rate = kit.core(), kit.usual(), kit.pick(0.1, 0.3, 0.5)

    def serve(x, context):
        kept = tf.floor(_unseeded(tf.raw_ops.RandomUniform, context) + (1 - rate))
        return {"y": core(x) + usual(context * kept) / 2}

    return serving(serve, x=kit.rows(), context=0 * kit.rows())


@PLACES.add("ops quantized")
def fake_quantized(kit):
    """As training with quantization leaves a model: 8 bits after each of its layers."""
    core, first, last = kit.core(), kit.usual(), kit.usual()

    def rounded(x, limit):
        return tf.quantization.fake_quant_with_min_max_args(x, -limit, limit)

    def serve(x):
        return {"y": rounded(last(core(rounded(first(rounded(x, 1.0)), 2.0))), 16.0)}

    return serving(serve, x=kit.rows())
