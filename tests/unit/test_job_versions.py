"""A job's version rises when what it does changes, and only then."""

import ast

import pytest
from tfmatrix.steps.registry import VERSIONS

from tools.job_versions import changed_without_a_version, current, recorded, sources


@pytest.fixture(scope="module")
def files():
    return sources()


def test_every_change_of_a_job_has_been_looked_at(files):
    """Raise the versions of the jobs that differ, and run `nox -s versions`."""
    now = current(files)
    assert now == recorded()
    assert VERSIONS.keys() <= now.keys()


def test_comments_docstrings_and_layout_change_no_job(files):
    def reworded(code):
        return f'"""Another docstring."""\n# a comment\n{ast.unparse(ast.parse(code))}'.encode()

    assert current({name: reworded(code) for name, code in files.items()}) == current(files)


@pytest.mark.parametrize(
    ("file", "changed", "unchanged"),
    [
        ("worker/compare/difference.py", "compare", "iree.compile"),
        ("worker/runtimes/jit_compile.py", "jit_compile", "load"),
        ("runtimes/tflite.py", "tflite.convert", "load"),
        ("envs/docker/container.py", "harness", "load"),
        ("worker/sandbox/policy.py", "harness", "load"),
    ],
)
def test_a_change_without_a_new_version_is_noticed(files, file, changed, unchanged):
    noticed = changed_without_a_version(current(files | {file: files[file] + b"MORE = 1\n"}))
    assert (changed in noticed, unchanged in noticed) == (True, False)
