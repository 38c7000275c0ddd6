title: Compile a Keras model that tf.saved_model.save wrote for a fixed batch size
model: fixed_batch.py:export
calls: {inputs: {x: [[3, 1]]}, outputs: {y: [[5]]}}
requires: {writer: 2.0..}
expect:
  - step: iree
    writer: 2.16..
    outcome: mismatch
    message: got 0.0
    kind: ordinary
    cause: iree_misses_keras_weights
    reason: The importer misses Keras 3's weights, and takes them as zero. It finds those of `model.export`.
    example:
      script: |
        import subprocess

        import iree.compiler
        import iree.runtime
        import keras
        import numpy as np
        import tensorflow as tf

        model = keras.Sequential([keras.Input([2]), keras.layers.Dense(1, use_bias=False)])
        model.set_weights([np.float32([[2], [-1]])])
        serve = tf.function(lambda x: model(x)).get_concrete_function(tf.TensorSpec([1, 2]))
        tf.saved_model.save(model, "model", serve)
        flags = ["--tf-import-type=savedmodel_v1", "--tf-savedmodel-exported-names=serving_default"]
        subprocess.run(["iree-import-tf", *flags, "model", "-o", "model.mlir"], check=True)
        compiled = iree.compiler.compile_file("model.mlir", input_type="stablehlo", target_backends=["llvm-cpu"])
        module = iree.runtime.load_vm_flatbuffer(compiled, driver="local-task")
        got = np.array(module.serving_default(np.float32([[3, 1]])))
      right: "[[5]]"
      prints: "[[0.]]"
      tf: 2.22.1
      packages: [iree-tools-tf==20260316.1567, iree-base-compiler==3.14.0, iree-base-runtime==3.14.0]
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
