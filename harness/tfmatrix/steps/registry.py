"""All the steps, and the versions of the jobs that measure cells."""

from collections.abc import Mapping

from tfmatrix.jobs.comparing import BY_NOISE, COMPARE
from tfmatrix.jobs.job import HARNESS_VERSION
from tfmatrix.jobs.step import Step
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.runtimes.tensorflow import DESCRIBE
from tfmatrix.steps.calls import RUNNERS_UP
from tfmatrix.steps.exploring import EXPLORE
from tfmatrix.steps.saving import SAVING

STEPS: dict[str, Step] = {SAVING.name: SAVING, **RUNTIMES}
#: The steps that are loaders, each with its name in reports.
LOADERS = {name: step.loader for name, step in STEPS.items() if step.loader}

HARNESS = "harness"
_KINDS = (
    COMPARE,
    BY_NOISE,
    DESCRIBE,
    EXPLORE,
    RUNNERS_UP,
    *(k for step in STEPS.values() for k in step.jobs),
)
VERSIONS = {HARNESS: HARNESS_VERSION, **dict(sorted((kind.name, kind.version) for kind in _KINDS))}


def is_outdated(versions: Mapping[str, int]) -> bool:
    """Whether a job that measured a cell has changed since."""
    return not versions.items() <= VERSIONS.items()
