"""A run as JUnit XML: a suite for each case, and a test for each cell."""

from collections.abc import Sequence

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from tfmatrix.model.outcomes import Verdict
from tfmatrix.report.words import explained
from tfmatrix.results.answers import Answer, CheckAnswer
from tfmatrix.results.stored import CellResult
from tfmatrix.words import safe


def junit(cells: Sequence[CellResult], answer: CheckAnswer | None = None) -> bytes:
    suites: dict[str, list[TestCase]] = {}
    models = answer.models if answer else ()
    waived = {(m.model, m.release) for m in models if m.waiver and m.unexcused is Answer.SAFE}
    for cell in cells:
        test = TestCase(safe(cell.id), safe(cell.case), sum(s.seconds or 0 for s in cell.steps))
        if cell.verdict is not Verdict.PASS:
            kind = Error if cell.verdict is Verdict.UNRESOLVED else Skipped
            grave = Failure if cell.verdict.surprising else kind
            excused = (cell.case, cell.reader) in waived
            result = (Skipped if excused else grave)(safe(explained(cell)), str(cell.verdict))
            result.text = safe(cell.rerun)
            test.result = [result]
        suites.setdefault(safe(cell.case), []).append(test)
    for model in models:
        if model.waiver and model.waiver.expired:
            test = TestCase(safe(f"{model.model}@{model.release} waiver"), safe(model.model))
            test.result = [Failure(f"the waiver expired after {model.waiver.until}", "expired")]
            suites.setdefault(safe(model.model), []).append(test)
        if model.unexcused is Answer.UNKNOWN:  # it may have no cell that failed
            test = TestCase(safe(f"{model.model}@{model.release}"), safe(model.model))
            why = "; ".join(dict.fromkeys(reason.message for reason in model.reasons))
            test.result = [Error(safe(why), str(Answer.UNKNOWN))]
            suites.setdefault(safe(model.model), []).append(test)
    xml = JUnitXml("tfmatrix")
    for name, tests in suites.items():
        suite = TestSuite(name)
        suite.add_testcases(tests)
        xml.append(suite)
    xml.update_statistics()
    return bytes(xml.tostring())
