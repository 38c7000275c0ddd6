title: A graph that TensorFlow 1.15 saved
model: data.py:tf1_graph
written_by: 1.15.5
rows:
  variable:
    params: {kind: variable}
    calls: {inputs: {x: [1, 2]}, outputs: {y: [3, 6]}}
  loop:
    params: {kind: loop}
    calls: {inputs: {x: [1, 2]}, outputs: {y: [9, 18]}}
  table:
    params: {kind: table}
    calls: {inputs: {x: [dog, emu]}, outputs: {y: [6, 0]}}
steps: [load, session, resave]
