import codecs

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import judged, load, tfmatrix, write_case
from tfmatrix.config.editing import with_expectations
from tfmatrix.judge.proposals import propose, seen_steps
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.results.folder import write_results
from tfmatrix.worker.messages import OutputResult

ERROR = StepRecord(Outcome.ERROR, "call", "ValueError: 'a': no # way")
RECORDS = {
    ".": None,
    "e": ERROR,
    "c": StepRecord(Outcome.CRASH, "call", "SIGABRT: ops.cc:92] Check failed: x"),
    "?": StepRecord(Outcome.BROKEN, message="ours"),
}
OLD = "{step: save, tf: 1.15, outcome: error, reason: r}"


@pytest.fixture(autouse=True)
def _in_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(path, letters, first=0):
    by_release = {f"2.{minor}.0": RECORDS[letter] for minor, letter in enumerate(letters, first)}
    return judged(path, by_release, lambda c, s: by_release[str(c.reader)] if s == "load" else None)


def test_accept_writes_compact_ranges_that_need_a_reason(tmp_path):
    path = write_case(tmp_path, "a", "# keep me\n")
    write_results(tmp_path / "results" / "latest", run(path, "eee.e?cc"))
    assert tfmatrix(tmp_path, "accept").code == 0
    errors, crashes = load(path).expectations
    assert (str(errors.tf), errors.messages) == ("2.0.0..2.2.0, 2.4.0", (ERROR.message,))
    assert (str(crashes.tf), crashes.messages) == ("2.6.0..2.7.0", ("Check failed: x",))
    assert [cell.verdict for cell in run(path, "eee.e?cc").matrix.cells].count("known") == 6

    accepted = path.read_bytes()
    assert "Nothing to accept" in tfmatrix(tmp_path, "accept").out
    assert path.read_bytes() == accepted
    refused = tfmatrix(tmp_path, "validate", path)
    assert (refused.code, refused.err.count("has no reason")) == (2, 2)
    path.write_text(path.read_text().replace('reason: ""', "reason: because"))
    assert tfmatrix(tmp_path, "validate", path).code == 0


def test_a_pass_in_an_earlier_run_stops_a_range(tmp_path):
    path, out = write_case(tmp_path, "a"), tmp_path / "results" / "latest"
    write_results(out, run(path, ".", first=1))
    write_results(
        out, judged(path, ["2.0.0", "2.2.0"], lambda c, s: ERROR if s == "load" else None)
    )
    tfmatrix(tmp_path, "accept")
    assert str(load(path).expectations[0].tf) == "2.0.0, 2.2.0"


def test_results_of_an_edited_case_are_refused(tmp_path):
    path = write_case(tmp_path, "a")
    write_results(tmp_path / "out", run(path, "e"))
    (tmp_path / "a.py").write_text("def export(path): pass\n")
    done = tfmatrix(tmp_path, "accept", "out")
    assert done.code == 2
    assert "changed since this run" in done.err


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "title: é\nmodel: a.py",
        "---\ntitle: |\n  é\nmodel: a.py  # why\n\n# end\n...\n",
        "model: a.py\nexpect:\ntitle: é\n",
        "model: a.py\nexpect: []  # none\ntitle: é\n",
        f"model: a.py\nexpect: [{OLD},]\ntitle: é\n",
        f"model: a.py\nexpect:\n- &x {OLD}\n- *x # again\n\n# next\ntitle: é\n",
        "title: é\nmodel: a.py\nexpect:\n    -   step: save\n"
        "        outcome: error\n        reason: >\n          a\n          b\n",
        "  title: é\n  model: a.py\n  links: [\n    a\n  ]\n",
        '{"title": "é", "model": "a.py"}',
    ],
)
def test_every_byte_of_the_file_stays(tmp_path, text, encoding, newline):
    path = write_case(tmp_path, "a")
    before = text.replace("\n", newline).encode(encoding)
    path.write_bytes(before)
    had = len(load(path).expectations)
    after = with_expectations(path, [{"step": "load", "tf": "2.10", "outcome": "error"}])
    path.write_bytes(after)
    assert [str(e.tf) for e in load(path).expectations[had:]] == ["2.10"]
    cut = next(
        (i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), len(before)
    )
    assert after.endswith(before[cut:])
    assert after.startswith(codecs.BOM_UTF8) == (encoding == "utf-8-sig")
    if newline == "\r\n" and "\n" in text:
        assert "\n" not in after.decode(encoding).replace("\r\n", "")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from("...eec?"), min_size=36, max_size=36))
def test_after_accepting_every_failure_is_known_and_no_pass_is_covered(tmp_path_factory, letters):
    path = write_case(tmp_path_factory.mktemp("a"), "a", "steps: load\nsweep: {n: [1, 2.5]}\n")
    releases, drawn, fates = ["2.1.0", "2.1.1", "2.1.2"], iter(letters), {}

    def collected():
        def outcome(cell, step):
            if step == "load" and cell.id not in fates:
                fates[cell.id] = RECORDS[next(drawn)]
            return fates[cell.id] if step == "load" else None

        return judged(path, releases, outcome, releases, ("cpu", "cpu-onednn")).matrix.cells

    entries, left = propose(load(path), seen_steps(collected()))
    if entries:
        path.write_bytes(with_expectations(path, entries))
    assert not left
    assert {cell.verdict for cell in collected()} <= {"known", "pass", "unresolved"}


def wrong(**drifts):
    outputs = {
        key: OutputResult("differs", drift=drift, message=f"call 1, output '{key}': got 1")
        for key, drift in drifts.items()
    }
    return StepRecord(Outcome.MISMATCH, "compare", "wrong", outputs=outputs)


def verdict_on(path, record):
    return judged(path, ["2.15.1"], lambda c, s: record if s == "load" else None)


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        (wrong(y=6e-4), "known"),
        (wrong(y=5e-4, z=500), "unexpected"),
        (wrong(z=5e-4), "unexpected"),
        (wrong(y=500), "unexpected"),
        (wrong(y=None), "unexpected"),
        (StepRecord(Outcome.MISMATCH, "compare", "signatures changed"), "unexpected"),
    ],
)
def test_an_accepted_mismatch_excuses_only_that_output_and_that_much(tmp_path, later, verdict):
    path, out = write_case(tmp_path, "a"), tmp_path / "results" / "latest"
    write_results(out, verdict_on(path, wrong(y=5e-4)))
    assert tfmatrix(tmp_path, "accept").code == 0
    collected = verdict_on(path, later)
    assert collected.matrix.cells[0].verdict == verdict

    entries, _ = propose(load(path), seen_steps(collected.matrix.cells))
    if entries:
        path.write_bytes(with_expectations(path, entries))
    assert verdict_on(path, later).matrix.cells[0].verdict == "known"


def test_a_message_about_one_output_does_not_excuse_another(tmp_path):
    path = write_case(tmp_path, "a", "expect: {step: load, outcome: mismatch, message: \"'y'\"}\n")
    assert verdict_on(path, wrong(y=1)).matrix.cells[0].verdict == "known"
    assert verdict_on(path, wrong(y=1, z=1)).matrix.cells[0].verdict == "unexpected"
