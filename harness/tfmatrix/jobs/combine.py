"""Combine and compare records: those of a step's jobs, of its repeats, and of two failures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord, differing, earliest


def in_sequence(*records: StepRecord) -> StepRecord:
    """Join the records of a step's jobs. The last one decides, and the costs add up."""
    failed = records[-1].outcome.failed
    return replace(
        records[-1],
        seconds=sum(record.seconds for record in records),
        peak_memory=max(record.peak_memory for record in records),
        log="".join(record.log for record in records),
        environments=tuple({e.id: e for r in records for e in r.environments}.values()),
        products={role: name for r in records for role, name in r.products.items()},
        cached=all(record.cached for record in (records[-1:] if failed else records)),
        measured=earliest(records),
    )


def repeated(records: Sequence[StepRecord]) -> StepRecord:
    for record in records:
        if record.outcome is Outcome.BROKEN:
            return record  # a failure that could not be confirmed is not a result
    measured = [record for record in records if record.completed]
    if len(measured) < 2:
        return (measured or records)[0]
    counts = Counter(str(record.outcome) for record in measured)
    shown = next((record for record in measured if record.outcome.failed), measured[0])
    return replace(
        shown,
        outcome=shown.outcome if len(counts) == 1 else Outcome.FLAKY,
        counts=dict(sorted(counts.items())),
        products=next((record.products for record in measured if record.products), {}),
        found=shown.found or next((record.found for record in measured if record.found), None),
        cached=all(record.cached for record in measured),
        measured=earliest(measured),
    )


def same_failure(one: StepRecord, other: StepRecord) -> bool:
    """For two runs of one model, whose wrong values must also lie in the same outputs."""
    wrong = differing(one.outputs).keys() == differing(other.outputs).keys()
    return one.failure is not None and one.failure == other.failure and wrong
