"""The quick profile, the Keras models and some op rows: forked or shared, and fresh."""

import pytest
from support import forked_and_fresh

CASES = ("basics", "signatures", "xla", "names", "iree", "keras")


@pytest.mark.parametrize("release", ["2.8.0rc0", "2.22.0"])
def test_forked_and_fresh_processes_agree(tmp_path, release):
    done, forked, fresh = forked_and_fresh(tmp_path, *CASES, "--tf", release)
    assert (done.code, forked) == (0, fresh), done


@pytest.mark.parametrize("release", ["2.8.4", "2.22.0"])
def test_shared_and_fresh_processes_agree(tmp_path, release):
    ops = "Abs Add Sqrt Sin Mean Pow MatMul Conv2D ConjugateTranspose Round Svd"
    chosen = [word for op in ops.split() for word in ("--variant", f"op={op}")]
    dtypes = ("--variant", "dtype=float32", "--variant", "dtype=complex64")
    done, shared, fresh = forked_and_fresh(
        tmp_path, "ops/finite", *chosen, *dtypes, "--tf", release
    )
    assert (done.code, shared) == (0, fresh), done
    assert sum("shared" in cell["notes"] for cell in done.matrix["cells"]) >= 8
