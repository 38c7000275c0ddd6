title: TFLite adds to a variable, and uses the new value twice
model: rewrites.py:updated_variable
calls:
  - inputs: {x: [10, 20]}
    outputs: {y: [22, 44]}
ops: [[assign_add, add, multiply]]
like: assign_add
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires:
  device: [cpu, cpu-onednn, cpu-no-onednn, cpu-fresh, gpu]  # a mirrored variable's update returns a tensor
expect:
  - step: tflite
    writer: ..2.8
    outcome: error
    phase: convert
    message: [is not immutable, Variable constant folding is failed, expected resource]
    reason: By default the converter takes no variable that changes.
  - step: tflite
    tf: 2.20..
    outcome: crash
    phase: run
    message: SIGSEGV
    reason: The interpreter crashes with its default delegate, XNNPACK.
