title: Load an .h5 file that has a custom layer
links: [https://github.com/keras-team/keras/issues/19089]
model: own_layer.py:export
saves: h5
calls: {inputs: {x: [[1, 2]]}, outputs: {y: [[3, -4]]}}
requires: {tf: 2.1.., imports: own_layer.py}
