"""Count the seeded models of Keras 2 that `migrate` gets right.

The modules of `inside/` run on real releases, and use nothing of tfmatrix.
"""
