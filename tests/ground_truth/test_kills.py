"""Twenty kills from an empty cache. CI has a few, on an environment that is built."""

import pytest
from kills import INSTALLING, kill_and_go_on


@pytest.mark.parametrize("backend", ["venv", "docker"])
def test_twenty_kills_lose_nothing(engine, tmp_path, backend):
    def running():
        mounts = (m for container in engine.api.containers() for m in container["Mounts"])
        return [mount for mount in mounts if str(tmp_path) in mount["Source"]]

    kill_and_go_on(tmp_path, ("--tf", "2.4.4", "--backend", backend), 20, INSTALLING, running)
