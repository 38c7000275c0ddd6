title: XLA adds the rows that a mask lets through to a variable
model: ../support/one_line.py:export
params:
  inputs: x=np.float32([[1, 2]]), keep=np.array([True])
  variable: tf.Variable([[1.0, 1.0]])
  code: v.assign_add(tf.boolean_mask(x, keep)).read_value()
  right: "[[2.0, 3.0]]"
calls: returned
ops: [boolean_mask, [assign, assign_add]]
steps: [load, resave, jit_compile]
requires:
  tf: 2.23..  # 2.21 reads memory that nothing has written, and so ends differently from run to run
expect:
  - step: jit_compile
    outcome: crash
    message: SIGABRT
    reason: XLA expects the variable's buffer to have room for the size of the open dimension, and fails a check.
