title: A type spec from a later release is refused by its name
model: values.py:encode_future
steps: [{step: custom, function: values.py:refuse_future}]
