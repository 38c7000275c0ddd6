title: Parse serialized tf.Example protos
model: data.py:examples
calls:
  # {ids: [7, 9], size: [2.5]} and {ids: [4]}
  - inputs: {x: [{base64: CiEKDQoDaWRzEgYaBAoCBwkKEAoEc2l6ZRIIEgYKBAAAIEA=}, {base64: Cg4KDAoDaWRzEgUaAwoBBA==}]}
    outputs: {size: [2.5, -1], ids: [[7, 9], [4, 0]]}
steps: [load, session, resave]
