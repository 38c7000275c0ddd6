import json

import pytest
from support import judged, tfmatrix, write_case
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import EnvironmentRecord, StepRecord
from tfmatrix.results.folder import write_results
from tfmatrix.worker.messages import Compared, OutputResult


def record(outcome, message="", drift=None, numpy="1.26.4"):
    env = EnvironmentRecord(numpy, "TensorFlow 2.15.1", "venv", f"numpy=={numpy} \\\n")
    outputs = {"y": OutputResult(Compared.MATCHES, drift=drift)}
    return StepRecord(Outcome(outcome), message=message, outputs=outputs, environments=(env,))


def compare(folder, before, after, *flags):
    path = write_case(folder, "a", "steps: load\n")
    for name, records in (("A", before), ("B", after)):
        outcome = lambda c, s, given=records: given[str(c.reader)] if s == "load" else None  # noqa: E731
        write_results(folder / name, judged(path, records, outcome))
    return tfmatrix(folder, "diff", "A", "B/matrix.json", *flags)


@pytest.mark.parametrize(
    ("before", "after", "kinds", "code"),
    [
        (record("ok"), record("error"), ["new_failure"], 1),
        (record("error"), record("crash"), ["changed_outcome"], 1),
        (record("error"), record("ok"), ["fix"], 0),
        (record("error", "a"), record("error", "b"), ["changed_message"], 0),
        (record("ok", drift=0), record("ok", drift=5e-5), ["new_drift"], 0),
        (record("ok", drift=0), record("ok", drift=1e-7), [], 0),
        (record("ok"), record("broken"), ["unresolved"], 3),
        (record("error"), record("blocked"), ["no_longer_measured"], 0),
        (record("broken"), record("ok"), ["now_measured"], 0),
    ],
)
def test_each_kind_of_change(tmp_path, before, after, kinds, code):
    done = compare(tmp_path, {"2.15.1": before}, {"2.15.1": after}, "--json")
    assert ([change["kind"] for change in json.loads(done.out)["changes"]], done.code) == (
        kinds,
        code,
    )


def test_a_dependency_is_named_beside_the_failure(tmp_path):
    done = compare(tmp_path, {"2.15.1": record("ok")}, {"2.15.1": record("error", numpy="2.0.0")})
    assert "numpy 1.26.4 -> 2.0.0" in done.out


def test_tonights_nightly_is_compared_with_last_nights(tmp_path):
    ok = record("ok")
    before = {"2.9.0": ok, "2.15.0": ok, "2.16.0.dev1": ok}
    after = {"2.10.0": ok, "2.15.1": ok, "2.17.0.dev2": record("error")}
    found = json.loads(compare(tmp_path, before, after, "--json").out)
    assert found["releases"] == {"2.15.0": "2.15.1", "2.16.0.dev1": "2.17.0.dev2"}
    assert [change["before"]["release"] for change in found["changes"]] == ["2.16.0.dev1"]
    assert (found["added"], found["removed"]) == (["a@2.10.0:cpu"], ["a@2.9.0:cpu"])


def test_markdown_keeps_a_message_as_text(tmp_path):
    after = {"2.15.1": record("error", "<img src=x> [a](b) `c`")}
    done = compare(tmp_path, {"2.15.1": record("ok")}, after, "--markdown")
    assert "  - now: &lt;img src=x&gt; \\[a\\](b) \\`c\\`\n" in done.out


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"format": 2, "cells": []}', "Upgrade tfmatrix"),
        ('{"format": 1,\n"cells": [', "x.json:2: not valid JSON"),
        ('{"format": 1, "cells": [{}]}', "cells.0.id"),
        ("[]", "not a tfmatrix result"),
    ],
)
def test_a_bad_results_file_is_refused(tmp_path, content, words):
    (tmp_path / "x.json").write_text(content)
    done = tfmatrix(tmp_path, "diff", "x.json", "x.json")
    assert done.code == 2
    assert words in done.err
