"""The quick profile in containers and in virtualenvs, with everything built and `--no-cache`."""

from benchmarks.common import TFMATRIX, Figure, results, timed

BACKENDS = ("venv", "docker")


def measure(folder):
    for backend in BACKENDS:  # a case that needs every environment
        timed(folder, [*TFMATRIX, "run", "basics/dense", "--backend", backend, "--no-cache"])
    seconds, outcomes = dict.fromkeys(BACKENDS, 0), {}
    for backend in (*BACKENDS, *reversed(BACKENDS)):  # so that a slow spell falls on both
        seconds[backend] += timed(folder, [*TFMATRIX, "run", "--backend", backend, "--no-cache"])
        outcomes[backend] = {
            (cell["id"], step["step"], step["outcome"], step.get("signal"))
            for cell in results(folder)["cells"]
            for step in cell["steps"]
        }
    differing, total = outcomes["docker"] - outcomes["venv"], len(outcomes["venv"])
    yield Figure("steps with another outcome in docker", len(differing), f"of {total}", most=0)
    detail = f"{seconds['docker']:.1f} s against {seconds['venv']:.1f} s"
    yield Figure("docker / venv", seconds["docker"] / seconds["venv"], detail, most=1.2)
