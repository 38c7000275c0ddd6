"""What `tfmatrix init` writes."""

FILES = {
    "matrix.yaml": """\
# yaml-language-server: $schema=schemas/settings.json
format: 1
default_profile: upgrade
profiles:
  upgrade:
    tf: [2.15, latest]
    all_pairs: true  # each release reads the other's model too
""",
    "cases/first.yaml": """\
# yaml-language-server: $schema=../schemas/case.json
format: 1
title: Multiply by a variable
model: first.py:export
calls:
  - inputs: {x: [1, 2]}
    outputs: {y: [3, 6]}
steps: [save, load, resave, jit_compile]
""",
    "cases/first.py": """\
import tensorflow as tf


def export(path):
    model = tf.Module()
    model.weight = tf.Variable(3.0)
    serve = tf.function(lambda x: {"y": x * model.weight})
    spec = tf.TensorSpec([2], name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))
""",
}
