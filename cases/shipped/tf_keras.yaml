title: A small network that tf_keras saved on 2.16
model: networks.py:export
written_by: {tf: 2.16.2, packages: tf-keras==2.16.0}
params: {package: tf_keras}
sweep: {kind: [convolutional, attention]}
steps: [load, session, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
