"""Each cause's plain script must show its wrong answer, and print what the case says it does."""

import pytest
from packaging.version import Version
from tfmatrix.run.runner import cpu

from tools.examples import examples, run

#: A nightly leaves the index.
PINNED = {
    name: one
    for name, one in examples().items()
    if not Version(one.tf).is_devrelease and (one.processor or "") in cpu()[0]
}


@pytest.fixture(scope="module")
def seen():
    return run(PINNED)


@pytest.mark.parametrize("cause", PINNED)
def test_the_script_shows_the_wrong_answer(seen, cause):
    assert seen[cause]["is_right"] is False, seen[cause]
    assert PINNED[cause].varies or seen[cause]["prints"] == PINNED[cause].prints
