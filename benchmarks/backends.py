"""The quick profile under two kinds of isolation, with everything built and `--no-cache`."""

from benchmarks.common import TFMATRIX, Figure, ratio, results, timed

FLAGS = {
    "venv": ["--backend", "venv"],
    "docker": ["--backend", "docker"],
    "no sandbox": ["--backend", "venv", "--no-sandbox"],
}


def containers(folder):
    return _compared(folder, "docker", "venv", most=1.2)


def sandbox(folder):
    return _compared(folder, "venv", "no sandbox", most=1.05)


def _compared(folder, one, other, most):
    for way in (other, one):  # a case that needs every environment
        timed(folder, [*TFMATRIX, "run", "basics/dense", *FLAGS[way], "--no-cache"])
    seconds, outcomes = dict.fromkeys((one, other), 0), {}
    for way in (other, one, one, other):  # so that a slow spell falls on both
        seconds[way] += timed(folder, [*TFMATRIX, "run", *FLAGS[way], "--no-cache"])
        outcomes[way] = {
            (cell["id"], step["step"], step["outcome"], step.get("signal"))
            for cell in results(folder)["cells"]
            for step in cell["steps"]
        }
    differing, total = outcomes[one] - outcomes[other], len(outcomes[other])
    yield Figure(f"steps that differ, {one} / {other}", len(differing), f"of {total}", most=0)
    yield ratio(f"{one} / {other}", seconds[one], seconds[other], most=most)
