"""`hunt`, on the terminal."""

from rich.console import Console

from tfmatrix.report.text import paragraph, unbroken
from tfmatrix.results.findings import Finding, Findings


def print_findings(console: Console, found: Findings) -> None:
    where = ", ".join(found.releases)
    paragraph(console, f"Tried {found.tried:,} graphs of seed {found.seed} on {where}.")
    for step, counts in found.outcomes.items():
        endings = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
        unbroken(console, f"  {step}: {endings}")
    for finding in found.new:
        console.print()
        paragraph(console, f"New: {_title(finding)}", style="bold")
        paragraph(console, finding.message)
        unbroken(console, f"rerun: {finding.rerun}")
    console.print()
    for finding in (finding for finding in found.findings if finding.known_as):
        paragraph(console, f"Known as {finding.known_as}: {_title(finding)}")
    if found.unconfirmed:
        paragraph(console, f"Left out, since they did not fail alone: {found.unconfirmed}.")
    for cause in found.unmeasured:
        paragraph(console, f"A fault of tfmatrix or this machine left a failure unchecked: {cause}")
    for step in found.unmeasured_steps:
        paragraph(console, f"No graph got an answer from {step}, so nothing is known about it.")
    paragraph(console, f"New findings: {len(found.new)}.")


def _title(finding: Finding) -> str:
    graphs = f"{finding.graphs:,} graph{'s' * (finding.graphs > 1)}"
    where = ", ".join(finding.releases)
    return f"{finding.step} {finding.outcome} in {', '.join(finding.ops)} on {where} ({graphs})"
