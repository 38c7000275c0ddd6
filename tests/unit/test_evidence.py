"""What `safe` rests on, through the whole of `check` with a made-up executor."""

import io
import json
from datetime import date

import fakes
import pytest
from fakes import Executor, check, ended, explored
from hypothesis import HealthCheck, event, given, settings
from hypothesis import strategies as st
from rich.console import Console
from tfmatrix.errors import BadInput
from tfmatrix.judge.answer import exit_code
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.project import Waiver
from tfmatrix.report.check import print_check
from tfmatrix.worker.messages import OutputRule

ENDINGS = [*map(str, Outcome), "constant", "random", "no_reference", "unmeasured_tie"]
SIGNATURES = ("predict", "serving_default")


@pytest.fixture(scope="module")
def files(folder):
    (folder / "in.json").write_text(json.dumps({"signature": "predict", "inputs": {"x": [[1, 2]]}}))
    writers = ("1.12.0", "2.15.1", "2.22.0", "unknown")
    return {writer: fakes.saved_model(folder / writer, writer, SIGNATURES) for writer in writers}


def only(matrix):
    (model,) = matrix.check.models
    return model


def kinds(matrix):
    return {reason.kind for reason in only(matrix).reasons}


@settings(max_examples=100, suppress_health_check=list(HealthCheck))
@given(
    writer=st.sampled_from(["1.12.0", "2.15.1", "2.22.0", "unknown"]),
    tf=st.sampled_from(["2.15.1", "2.22.0"]),
    baseline=st.sampled_from([None, None, "2.15.1", "2.21.0"]),
    steps=st.sets(st.sampled_from(["jit_compile", "tflite", "session", "c_api"]), max_size=2),
    runtime=st.booleans(),
    inputs=st.booleans(),
    lost=st.sets(st.sampled_from(fakes.INDEX.split()), max_size=3),
    odds=st.sampled_from([3, 12, 40]),
    chance=st.randoms(use_true_random=True),
)
def test_safe_implies_that_all_that_was_asked_for_passed_against_an_independent_reference(
    folder, files, writer, tf, baseline, steps, runtime, inputs, lost, odds, chance
):
    happens, searches = {}, {}

    def record_of(cell, step):
        key = (
            str(cell.reader),
            cell.variant.labels["signature"],
            step,
            "iree" in cell.variant.labels,
        )
        odd = chance.choice(ENDINGS) if chance.randrange(odds) == 0 else "ok"
        gone = {str(cell.reader), str(cell.writer)} & lost
        return happens.setdefault(
            key, ended("broken" if gone else odd, chance.choice(["load", "call"]))
        )

    def search(cell):
        found = chance.choice(
            [ended("crash"), explored(cell, ["a branch"]), *[explored(cell)] * odds]
        )
        return searches.setdefault((str(cell.reader), cell.variant.signature), found)

    executor = Executor(folder, record_of, search)
    options = {"steps": tuple(steps), "runtimes": ("iree=3.14.0",) * runtime}
    options["inputs"] = (str(folder / "in.json"),) * inputs
    matrix = check(files[writer], executor, tf, baseline, **options)
    model, asked = only(matrix), steps | ({"iree"} if runtime else set())
    event(f"{model.answer}{' with no move' * bool(model.no_move)}")
    assert (exit_code([model]) == 0) == (model.answer == "safe")
    assert all(reason.hint for reason in model.reasons if reason.answer == "unknown")
    assert model.answer == "safe" or model.reasons
    print_check(Console(file=io.StringIO()), matrix, folder)
    if model.answer != "safe":
        return

    stated = baseline or (writer if writer.startswith("2") else None)
    likely = {"1.12.0": "1.15.5", "unknown": "2.14.1" if tf == "2.15.1" else "2.15.1"}
    assert model.baseline == (stated or likely[writer])
    assert not {model.baseline, tf} & lost
    if model.baseline == tf and not asked:
        assert model.no_move
        return
    for signature in SIGNATURES:
        there = {
            step: record
            for cell, records in executor.measured
            if cell.control and cell.variant.labels["signature"] == signature
            for step, record in records.items()
        }
        assert all(there[step].outcome is Outcome.OK for step in asked)
        loaders = {"load", "session", "c_api"} & there.keys()
        assert any(there[step].outcome is Outcome.OK for step in loaders)
        for step in loaders:
            before = happens[model.baseline, signature, step, False]
            assert before.outcome is not Outcome.OK or there[step].phase == "compare"
            assert there[step].outcome is not Outcome.MISMATCH
        found = searches[model.baseline, signature].found
        assert found is not None
        assert not found.missed or (inputs and signature == "predict")


def healthy(folder, **releases):
    """An executor on which all is well, but for the releases that are given an ending."""
    endings = {name.strip("_").replace("_", "."): ending for name, ending in releases.items()}
    return Executor(folder, lambda cell, _: ended(endings.get(str(cell.reader), "ok"), "load"))


def test_a_healthy_model_lists_its_claims_and_its_coverage(folder, files):
    matrix = check(files["2.15.1"], healthy(folder))
    assert (only(matrix).answer, only(matrix).rows) == ("safe", 12)
    assert {c.kind for c in only(matrix).claims} == {
        "reference",
        "step",
        "signature",
        "output",
        "branches",
    }
    assert "12 rows, 2 of 2 signatures, 2 of 2 outputs and 4 of 4 branches" in matrix.check.sentence


@pytest.mark.parametrize("ending", ["broken", "error"])
@pytest.mark.parametrize(("there", "answer"), [("ok", "unknown"), ("mismatch", "unsafe")])
def test_a_stand_in_is_really_tried_and_proves_only_unsafe(folder, files, ending, there, answer):
    executor = healthy(folder, _2_15_1=ending, _2_15_0=ending, _2_22_0=there)
    matrix = check(files["2.15.1"], executor)
    model = only(matrix)
    assert (model.answer, model.baseline, model.baseline_assumed) == (answer, "2.16.2", True)
    assert "2.15.1" in next(reason.message for reason in model.reasons if reason.kind == "stand_in")
    assert "--baseline" not in matrix.cells[0].rerun


def test_the_target_never_stands_in_for_a_baseline_that_cannot_be_built(folder, files):
    executor = Executor(
        folder, lambda cell, _: ended("ok" if str(cell.writer) == "2.22.0" else "broken")
    )
    matrix = check(files["1.12.0"], executor)
    assert (only(matrix).answer, only(matrix).baseline) == ("unknown", "1.15.5")
    tried = {str(cell.writer) for cell, _ in executor.measured}
    assert tried == {"1.15.5", "2.0.4", "2.15.1", "2.21.0"}


def test_a_frozen_graph_is_compared_with_a_release_before_each_target(folder):
    matrix = check(fakes.frozen_graph(folder / "m.pb"), healthy(folder), "2.15.1,2.22.0")
    assert [(m.release, m.baseline) for m in matrix.check.models] == [
        ("2.15.1", "2.14.1"),
        ("2.22.0", "2.15.1"),
    ]


def test_an_mlflow_folder_is_compared_with_the_releases_that_it_pins(tmp_path):
    fakes.saved_model(tmp_path / "ml" / "model", "2.15.1")
    (tmp_path / "ml" / "MLmodel").write_text("flavors: {}\n")
    (tmp_path / "ml" / "requirements.txt").write_text("tensorflow==2.22.0\nkeras==3.15.1\n")
    executor = healthy(tmp_path, _2_15_1="mismatch")
    model = only(check(tmp_path / "ml", executor, "2.15.1"))
    assert (model.answer, model.baseline, model.baseline_assumed) == ("unsafe", "2.22.0", None)
    assert executor.measured[0][0].spec().extras.pins == ("keras==3.15.1",)


def test_another_keras_is_a_move_even_on_the_same_tensorflow(tmp_path):
    fakes.saved_model(tmp_path / "ml" / "model", "2.22.0")
    (tmp_path / "ml" / "MLmodel").write_text("flavors: {}\n")
    (tmp_path / "ml" / "requirements.txt").write_text("tensorflow==2.22.0\nkeras==3.15.1\n")
    executor = Executor(
        tmp_path, lambda cell, _: ended("ok" if cell.spec().extras.pins else "mismatch")
    )
    assert only(check(tmp_path / "ml", executor)).answer == "unsafe"


@pytest.mark.parametrize(("ending", "code"), [("ok", 0), ("random", 0), ("error", 3)])
def test_with_no_move_the_model_need_only_run(folder, files, ending, code):
    matrix = check(files["2.22.0"], healthy(folder, _2_22_0=ending), baseline="2.22.0")
    assert (exit_code(matrix.check.models), only(matrix).no_move) == (code, True)
    assert ("no move" in matrix.check.sentence) == (code == 0)


def test_inputs_that_fail_on_both_sides_have_not_passed(folder, files):
    def record_of(cell, _):
        return ended("error" if cell.variant.labels["signature"] == "predict" else "ok")

    matrix = check(files["2.15.1"], Executor(folder, record_of), inputs=(str(folder / "in.json"),))
    assert (only(matrix).answer, kinds(matrix)) == ("unknown", {"no_inputs"})


@pytest.mark.parametrize(("ending", "answer"), [("error", "unsafe"), ("unavailable", "unknown")])
def test_a_runtime_that_never_ran_the_model_is_not_safe(folder, files, ending, answer):
    executor = Executor(
        folder, lambda _, step: ended(ending if step == "iree" else "ok", "compile")
    )
    assert only(check(files["2.15.1"], executor, runtimes=("iree=3.14.0",))).answer == answer


@pytest.mark.parametrize("options", [{"runtimes": ("litert=3.14.0",)}, {"steps": ("jit_compile",)}])
def test_what_cannot_be_done_to_a_model_is_refused(folder, options):
    with pytest.raises(BadInput, match="does not take a frozen graph"):
        check(fakes.frozen_graph(folder / "m.pb"), healthy(folder), **options)


def test_ignoring_every_output_proves_nothing(folder, files):
    executor = Executor(folder, lambda *_: ended("ignored"))
    matrix = check(files["2.15.1"], executor, outputs={"y": OutputRule(ignore=True)})
    assert only(matrix).answer == "unknown"


def test_warm_up_requests_that_cannot_be_read_leave_the_answer_unknown(tmp_path):
    model = fakes.saved_model(tmp_path / "m")
    (model / "assets.extra").mkdir()
    (model / "assets.extra" / "tf_serving_warmup_requests").write_bytes(b"damaged beyond repair")
    assert kinds(check(model, healthy(tmp_path))) == {"warm_up"}


@pytest.mark.parametrize(
    ("ending", "answers", "code"),
    [
        ("error", ("unsafe",), 0),
        ("broken", ("unsafe",), 3),
        ("broken", ("unsafe", "unknown"), 0),
        ("error", ("unknown",), 1),
    ],
)
def test_a_waiver_excuses_only_the_answers_that_it_lists(folder, files, ending, answers, code):
    waiver = Waiver("soon", date(2999, 1, 1), answers)
    matrix = check(files["2.15.1"], healthy(folder, _2_22_0=ending), waiver=waiver)
    assert exit_code(matrix.check.models) == code
    assert ("A waiver lets" in matrix.check.sentence) == (code == 0)
