import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# One test's environment must not be evicted by the next, only to be built again.
os.environ.setdefault("TFMATRIX_CACHE_BUDGET", "40GB")
# What is installed today changes from day to day, and tests assert only on pinned releases.
os.environ.setdefault("TFMATRIX_AS_OF", "release")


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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give each test its time limit, and mark what it needs so that CI can split them."""
    for item in items:
        if item.path.parent.name == "unit":
            item.add_marker(pytest.mark.timeout(120))
        elif item.path.parent.name == "ground_truth" or item.get_closest_marker("long"):
            item.add_marker(pytest.mark.timeout(4 * 3600))
        if "engine" in item.fixturenames or "docker" in item.nodeid:
            item.add_marker(pytest.mark.docker)
        elif item.path.name == "test_site.py":
            item.add_marker(pytest.mark.browser)
