title: A small network that tf_keras saved on 2.16
model: networks.py:export
written_by: {tf: 2.16.2, packages: tf-keras==2.16.0}
params: {package: tf_keras}
sweep: {kind: [convolutional, attention]}
steps: [load, session]
