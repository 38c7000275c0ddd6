"""A fork must behave as a new process does. `nox -s ground_truth` tries the quick profile."""

import pytest
from support import forked_and_fresh, triple, write_case

LOOK = "import sys; print('STARTED', sys.argv[1])"


@pytest.mark.long
def test_forked_and_fresh_processes_agree(tmp_path):
    write_case(tmp_path, "looks", "steps: load\n", triple(LOOK))
    cases = ("looks.yaml", "keras", "xla/text_encoder", "--steps", "load,jit_compile")
    done, forked, fresh = forked_and_fresh(tmp_path, *cases, "--tf", "2.8.0rc1")
    assert forked == fresh
    assert {step[2] for step in fresh} == {"ok", "crash"}
    assert "STARTED fresh" in done.log("looks", "save", device="cpu-fresh")
    assert "STARTED serve" in done.log("looks", "save", device="cpu")
