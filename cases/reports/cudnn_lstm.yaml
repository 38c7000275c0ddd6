title: Call a signature that holds cuDNN's LSTM
links: [https://github.com/tensorflow/tensorflow/issues/77442]
model: kernels.py:cudnn_lstm
calls:
  # tanh(cell / 2) / 2
  - inputs: {x: [[[1]]], cell: [[[1]]]}
    outputs: {y: [[[0.2310586]]]}
steps: [load]
expect:
  - step: load
    device: [cpu, cpu-onednn, cpu-no-onednn, cpu-fresh, cpu-mirrored]
    outcome: error
    phase: call
    message: No OpKernel was registered to support Op 'CudnnRNNV3'
    reason: The model loads, but the op has a kernel only for the GPU.
