"""Measure how often `check` calls a hidden difference safe. `nox -s traps` runs this.

The modules of `inside` run in the environments. The others run on the host.
"""
