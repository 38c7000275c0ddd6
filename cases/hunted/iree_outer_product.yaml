title: IREE multiplies each sum of a row by each other
model: ../support/one_line.py:export
params:
  inputs: x=np.float32([[1, 2], [3, 4]])
  code: tf.reduce_sum(x, 1)[:, None] * tf.reduce_sum(x, 1)
  right: "[[9.0, 21.0], [21.0, 49.0]]"
calls: returned
ops: [[conv2d, reduce_sum], [matmul, multiply]]
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: iree
    tf: 2.16..
    outcome: mismatch
    kind: ordinary
    cause: iree_outer_product
    reason: In the outer product of a reduction with itself, only the diagonal is computed.
    example:
      script: |
        import subprocess

        import iree.compiler
        import iree.runtime
        import numpy as np
        import tensorflow as tf

        x = np.float32([[1, 2], [3, 4]])
        model = tf.function(lambda x: tf.reduce_sum(x, 1)[:, None] * tf.reduce_sum(x, 1))
        tf.saved_model.save(tf.Module(), "model", model.get_concrete_function(x))
        flags = ["--tf-import-type=savedmodel_v1", "--tf-savedmodel-exported-names=serving_default"]
        subprocess.run(["iree-import-tf", *flags, "model", "-o", "model.mlir"], check=True)
        compiled = iree.compiler.compile_file("model.mlir", input_type="stablehlo", target_backends=["llvm-cpu"])
        module = iree.runtime.load_vm_flatbuffer(compiled, driver="local-task")
        got = np.array(module.serving_default(x))
      right: "[[9, 21], [21, 49]]"
      prints: "[[ 9., 0.], [ 0., 49.]]"
      tf: 2.22.1
      packages: [iree-tools-tf==20260316.1567, iree-base-compiler==3.14.0, iree-base-runtime==3.14.0]
