"""The half that runs inside an environment, as the package `tfmatrix_worker`.

It is copied, never installed. It runs on Python 3.7 and needs only the standard library, numpy and
the environment's subject, such as TensorFlow.
"""
