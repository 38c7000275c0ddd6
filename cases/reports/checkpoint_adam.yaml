title: Restore a checkpoint of a variable and Adam, and train one more step
links: [https://github.com/deepchem/deepchem/issues/3366]
model: checkpoints.py:after_one_step
saves: checkpoint
steps: [{step: custom, function: checkpoints.py:trains_on}]
requires:
  tf: 2.0..
  device: [cpu, cpu-onednn, cpu-no-onednn, cpu-fresh, gpu]  # it trains outside `strategy.run`
expect:
  - step: custom
    writer: ..2.10
    tf: 2.11..2.15
    outcome: error
    message: restore a checkpoint from a legacy Keras optimizer
    reason: The optimizers of 2.11 refuse a checkpoint of the earlier ones.
  - step: custom
    writer: ..2.10
    tf: 2.16..
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: &slots >-
      Up to 2.10 Adam keeps its moments as slots of the variable, and later in a list of its own.
      Neither finds the other's, so it starts again from zero.
  - step: custom
    writer: 2.11..
    tf: ..2.10
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: *slots
  - step: custom
    writer: 2.11..2.15
    tf: 2.16..
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: &places >-
      Adam's moments are saved by their places in a list, which are 1 and 2 in Keras 2, and 2 and 3
      in Keras 3.
  - step: custom
    writer: 2.16
    tf: 2.11..2.15
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: *places
