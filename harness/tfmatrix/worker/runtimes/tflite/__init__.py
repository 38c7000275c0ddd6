"""TFLite: its converter, the interpreter that comes with TensorFlow, and LiteRT's."""
