"""Every case of the quick profile, and the Keras models, forked and in new processes."""

import pytest
from support import forked_and_fresh

CASES = ("basics", "signatures", "xla", "names", "iree", "keras")


@pytest.mark.parametrize("release", ["2.8.0rc0", "2.22.0"])
def test_forked_and_fresh_processes_agree(tmp_path, release):
    done, forked, fresh = forked_and_fresh(tmp_path, *CASES, "--tf", release)
    assert (done.code, forked) == (0, fresh), done
