"""A run in Markdown, short enough for a job summary or the body of an issue."""

from collections import Counter
from collections.abc import Sequence

from tfmatrix.model.outcomes import Verdict
from tfmatrix.report import diff as diff_report
from tfmatrix.report.markdown import escaped, table
from tfmatrix.report.words import explained, tally
from tfmatrix.results.answers import Answer, CheckAnswer
from tfmatrix.results.changes import Diff
from tfmatrix.results.stored import CellResult
from tfmatrix.words import counted, shortened

MOST_ROWS = 30
#: GitHub refuses an issue of over 65,536 characters.
MOST_CHARACTERS = 60_000


def summary(cells: Sequence[CellResult], answer: CheckAnswer | None, diff: Diff | None) -> str:
    parts = ["## tfmatrix", f"**{escaped(answer.sentence if answer else tally(cells))}**"]
    if answer:
        gravest = sorted(answer.models, key=lambda model: list(Answer).index(model.answer))
        why = (
            shortened("; ".join(dict.fromkeys(r.message for r in m.reasons)), 300) for m in gravest
        )
        models = [(m.model, m.release, m.answer, next(why)) for m in gravest[:MOST_ROWS]]
        parts.append(table([("Model", "Release", "Answer", "Why"), *models]))
        if len(gravest) > MOST_ROWS:
            parts.append(f"And {len(gravest) - MOST_ROWS} more.")
    if surprises := [cell for cell in cells if cell.verdict.surprising]:
        rows = [(c.id, c.verdict, shortened(explained(c), 300)) for c in surprises[:MOST_ROWS]]
        parts += ["### Surprises", table([("Cell", "Verdict", "What happened"), *rows])]
        if len(surprises) > MOST_ROWS:
            parts.append(f"And {len(surprises) - MOST_ROWS} more.")
    faults = Counter(
        next((s.message for s in cell.steps if s.verdict is Verdict.UNRESOLVED and s.message), "")
        for cell in cells
        if cell.verdict is Verdict.UNRESOLVED
    )
    if faults:
        lines = [
            f"- {counted(count, 'cell')}: {escaped(shortened(message, 300))}"
            for message, count in faults.most_common(MOST_ROWS)
        ]
        parts += ["### Not measured, through a fault that is not TensorFlow's", "\n".join(lines)]
    if diff:
        parts += ["## Since the last run", diff_report.markdown(diff)]
    text = "\n\n".join(parts)
    if len(text) > MOST_CHARACTERS:
        text = text[:MOST_CHARACTERS].rpartition("\n")[0] + "\n\nThe site has the rest."
    return text + "\n"
