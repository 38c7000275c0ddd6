"""A run as JUnit XML: a suite for each case, and a test for each cell."""

from collections.abc import Sequence

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from tfmatrix.model.outcomes import Verdict
from tfmatrix.report.words import explained
from tfmatrix.results.stored import Answer, CellResult, CheckAnswer
from tfmatrix.words import safe


def junit(cells: Sequence[CellResult], answer: CheckAnswer | None = None) -> bytes:
    suites: dict[str, list[TestCase]] = {}
    for cell in cells:
        test = TestCase(safe(cell.id), safe(cell.case), sum(s.seconds or 0 for s in cell.steps))
        if cell.verdict is not Verdict.PASS:
            kind = Error if cell.verdict is Verdict.UNRESOLVED else Skipped
            result = (Failure if cell.verdict.surprising else kind)(
                safe(explained(cell)), str(cell.verdict)
            )
            result.text = safe(cell.rerun)
            test.result = [result]
        suites.setdefault(safe(cell.case), []).append(test)
    for model in answer.models if answer else ():
        if model.answer is Answer.UNKNOWN:  # its cells may all be skipped, or it may have none
            test = TestCase(safe(f"{model.model}@{model.release}"), safe(model.model))
            why = "; ".join(dict.fromkeys(reason.message for reason in model.reasons))
            test.result = [Error(safe(why), str(model.answer))]
            suites.setdefault(safe(model.model), []).append(test)
    xml = JUnitXml("tfmatrix")
    for name, tests in suites.items():
        suite = TestSuite(name)
        suite.add_testcases(tests)
        xml.append(suite)
    xml.update_statistics()
    return bytes(xml.tostring())
