title: Take the gradient of a convolution that has no output channels
model: edges.py:gradient_of_no_channels
calls:
  - inputs: {gradient: {values: [], shape: [3, 1, 1, 0]}, bias: 1}
    outputs: {y: 1}
steps: [load]
# oneDNN's kernel is right, and whether it is on by default depends on the processor.
requires: {tf: 2.7.., variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
expect:
  - step: load
    tf: [..2.7.3, 2.8.0rc0..2.8.2, 2.9.0rc0..2.9.1]
    outcome: error
    message: dnnl_sgemm
    reason: The kernel asks for a product of empty matrices.
