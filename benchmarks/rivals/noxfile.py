"""The baseline: a virtualenv for each release, filled by pip from the same lock as ours."""

import json
import os
import sys

import nox

#: For each release, its interpreter and its lock.
RELEASES = json.loads(os.environ["RELEASES"])


def define(release, python, lock):
    @nox.session(name=release, python=python, venv_backend="venv")
    def tests(session):
        session.install("--no-cache-dir", "--no-deps", "--requirement", lock)
        options = ("-q", "-c", os.devnull, "-p", "no:cacheprovider", "each_step.py")
        variables = {"PYTHON": os.path.join(session.bin, "python")}
        session.run(sys.executable, "-m", "pytest", *options, env=variables, external=True)


for release, (python, lock) in RELEASES.items():
    define(release, python, lock)
