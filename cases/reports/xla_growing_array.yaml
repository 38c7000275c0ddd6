title: XLA runs a loop that writes to an empty, growing TensorArray
links: &reports [https://github.com/tensorflow/tensorflow/issues/127528]
model: compilers.py:growing_array
calls:
  - inputs: {x: [4, 5, 6]}
    outputs: {y: [4, 5, 6]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: ..2.16
    outcome: error
    message:
      - not compilable
      - Detected unsupported operations
      - greater than dynamic slice dimension
    reason: An array cannot grow under XLA.
  - step: jit_compile
    tf: 2.17..
    outcome: mismatch
    kind: ordinary
    cause: xla_growing_array
    links: *reports
    reason: An array cannot grow under XLA, which drops the writes in silence.
    example:
      script: |
        import numpy as np
        import tensorflow as tf

        @tf.function(jit_compile=True)
        def model(x):
            array = tf.TensorArray(tf.float32, size=0, dynamic_size=True, element_shape=[])
            write = lambda i, array: (i + 1, array.write(i, x[i]))
            return tf.while_loop(lambda i, _: i < 3, write, [0, array])[1].stack()

        got = model(tf.constant([4.0, 5.0, 6.0])).numpy()
      right: "[4, 5, 6]"
      prints: "[] of shape (0,)"
      tf: 2.22.1
  - step: iree
    outcome: error
    message: [tf.TensorList, "'mhlo.while' op operand"]
    reason: The importer cannot turn the list that the loop carries into a tensor.
