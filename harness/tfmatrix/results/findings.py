"""The format of `hunt --json` and `findings.json`."""

from tfmatrix.files import FORMAT
from tfmatrix.model.outcomes import Outcome
from tfmatrix.results.base import Stored

FINDINGS = "findings.json"


class Finding(Stored):
    """A wrong answer or a crash, shrunk and then confirmed alone."""

    step: str
    outcome: Outcome
    ops: tuple[str, ...]
    #: How many graphs came down to it.
    graphs: int
    #: Those of the hunt's releases on which it was confirmed.
    releases: tuple[str, ...]
    message: str
    #: The id of the case that already shows it.
    known_as: str | None
    #: If it is new, the path of its case file and the command that runs it.
    case: str | None
    rerun: str | None


class Findings(Stored):
    """What a hunt tried, and what it found."""

    format: int = FORMAT
    seed: int
    tried: int
    releases: tuple[str, ...]
    #: For each step, how many graphs ended in each way. A graph counts once for each release.
    outcomes: dict[str, dict[Outcome, int]]
    #: How many shrunk and merged failures did not fail alone, and so are no findings.
    unconfirmed: int
    #: For each that a fault of ours or of the machine kept from running alone, the cause.
    unmeasured: tuple[str, ...] = ()
    findings: tuple[Finding, ...]

    @property
    def new(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.known_as]

    @property
    def unmeasured_steps(self) -> list[str]:
        """The steps that gave no graph's answer, and so were not really hunted in."""
        answered = {Outcome.OK, Outcome.MISMATCH}
        return [step for step, counts in self.outcomes.items() if not answered & counts.keys()]
