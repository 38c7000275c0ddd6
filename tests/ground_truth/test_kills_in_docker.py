from kills import kill_and_go_on


def test_twenty_kills_lose_nothing(engine, tmp_path):
    def running():
        mounts = (m for container in engine.api.containers() for m in container["Mounts"])
        return [mount for mount in mounts if str(tmp_path) in mount["Source"]]

    kill_and_go_on(tmp_path, "docker", running)
