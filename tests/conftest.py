import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# One test's environment must not be evicted by the next, only to be built again.
os.environ.setdefault("TFMATRIX_CACHE_BUDGET", "40GB")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """For tests that share one run, since importing TensorFlow costs more than a case."""
    return tmp_path_factory.mktemp("project")


@pytest.fixture(scope="session")
def engine():
    import docker
    from support import ROOT, tfmatrix
    from tfmatrix.envs.cache import cache_root
    from tfmatrix.files import file_lock

    with file_lock(cache_root() / "in-use" / "test-bases"):
        done = tfmatrix(ROOT, "envs", "base")
    assert done.code == 0, done
    os.environ["TFMATRIX_DOCKER_BASE"] = "tfmatrix-base:{python}"
    return docker.from_env()
