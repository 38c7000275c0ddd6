"""What `tfmatrix init` writes."""

from collections.abc import Mapping

import yaml

_GATE_HEAD = """\
# yaml-language-server: $schema=schemas/settings.json
# `tfmatrix check` runs these models on the latest release. An entry can take more keys, such as:
#   tf: [2.15, latest]
#   inputs: eval/data.tfrecord
#   outputs: {scores: {atol: 1e-4}}
#   waive: {reason: Retrained next quarter, until: 2030-01-01}
# Where there is a `baseline` below, the file does not say who wrote it. Put in the release you run.
format: 1
"""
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


def gate_file(paths: Mapping[str, str], branches: Mapping[str, str]) -> str:
    """A `matrix.yaml` for models. `branches` has the likely writer of those that do not say."""
    entries = {
        name: {"path": path, **({"baseline": branches[name]} if name in branches else {})}
        for name, path in paths.items()
    }
    return _GATE_HEAD + yaml.safe_dump({"models": entries}, sort_keys=False, allow_unicode=True)
