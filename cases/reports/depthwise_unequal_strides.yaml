title: A depthwise convolution whose strides differ
links: [https://github.com/tensorflow/tensorflow/issues/60391]
model: kernels.py:unequal_strides
calls:
  - inputs: {x: {values: [1, 2, 3, 4, 5, 6, 7, 8], shape: [1, 2, 4, 1]}}
    outputs: {y: {values: [3, 7, 11, 15], shape: [1, 2, 2, 1]}}
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
expect:
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
  - step: load
    device: [cpu, cpu-no-onednn, cpu-fresh, cpu-mirrored]
    outcome: error
    message: only supports equal length strides
    reason: TensorFlow's own kernel needs equal strides. Those of oneDNN and XLA do not.
  - step: resave
    device: [cpu, cpu-no-onednn, cpu-fresh, cpu-mirrored]
    outcome: error
    message: only supports equal length strides
    reason: TensorFlow's own kernel needs equal strides. Those of oneDNN and XLA do not.
  - step: load
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives zeros. Other processors were not measured.
  - step: resave
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives zeros. Other processors were not measured.
