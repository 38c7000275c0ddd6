"""Which jobs the commands run, through the real executor and steps. Made-up workers answer them."""

import contextlib
from collections import Counter
from dataclasses import replace

import fakes
import pytest
from support import CALL, load, write_case
from tfmatrix.commands import downgrade
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import StepRecord
from tfmatrix.model.versions import parse_terms
from tfmatrix.report.progress import QUIET_SECONDS, Lines
from tfmatrix.results.answers import CheckOptions
from tfmatrix.run.planner import Axes
from tfmatrix.run.runner import Machine
from tfmatrix.search.subgraphs.search import search
from tfmatrix.steps.attempt import Attempt
from tfmatrix.usermodels.request import Selection
from tfmatrix.worker.messages import Signature
from tfmatrix.worker.subgraphs.messages import Captured, Contents, Subgraph

OLD, NEW = "2.15.1", "2.22.0"
BOTH = ("serving_default", "other")
REFUSED = StepRecord(Outcome.ERROR, "load", "ValueError: the file is refused")


@pytest.fixture
def workers(tmp_path):
    return fakes.Workers(tmp_path)


def check(workers, signatures=BOTH, op="Neg", progress=None, **options):
    model = fakes.saved_model(workers.folder / "m", signatures=signatures, op=op)
    return fakes.check(model, workers.executor(progress), **options).check


def cells(workers, rest):
    planner = fakes.planner(workers.folder)
    axes = Axes(planner.resolve(parse_terms([NEW])), [planner.project.devices["cpu"]])
    return planner.plan([load(write_case(workers.folder, "a", rest))], axes)


def test_a_model_with_no_state_is_loaded_once_for_all_its_signatures(workers):
    assert check(workers).answer == "safe"
    reference = [("load", OLD)]
    steps = [(step, release) for step in ("load", "session") for release in (OLD, NEW)]
    assert Counter(workers.loads()) == Counter([*reference, *steps])


@pytest.mark.parametrize("op", ["AssignAddVariableOp", "RandomShuffle"])
def test_state_or_a_random_op_gives_each_signature_its_own_load(workers, op):
    check(workers, op=op)
    assert workers.loads().count(("load", NEW)) == 2


def test_a_signature_that_fails_does_not_take_the_others_with_it(workers):
    def misbehave(job):
        names = job.kind.runtime and (job.args.signatures or [job.args.args.signature])
        return (
            replace(REFUSED, phase="call")
            if names and "other" in names and str(job.spec.release) == NEW
            else None
        )

    workers.misbehave = misbehave
    (model,) = check(workers).models
    assert model.answer == "unsafe"
    assert {reason.cell for reason in model.reasons} == {f"m[signature=other]@{OLD}>{NEW}:cpu"}


def test_another_tolerance_runs_only_comparisons(workers):
    check(workers)
    workers.ran.clear()
    assert check(workers, tolerance=0.01).answer == "safe"
    assert {(job.kind.name, job.args.tolerance) for job in workers.ran} == {("compare", 0.01)}


def test_a_tolerance_beyond_what_the_outputs_moved_searches_for_inputs_again(workers):
    check(workers, tolerance=0.5)
    searches = [job.args.tolerance for job in workers.ran if job.kind.name == "explore"]
    assert Counter(searches) == {None: 2, 0.5: 2}


def test_the_reference_comes_from_the_next_loader_if_the_first_refuses(workers):
    workers.misbehave = lambda job: REFUSED if job.kind.name == "load" else None
    assert check(workers, BOTH[:1]).answer == "safe"
    asked = [job.kind.name for job in workers.ran if job.kind.runtime and job.args.is_reference]
    assert list(dict.fromkeys(asked)) == ["load", "session"]


def test_no_step_is_compared_with_its_own_answers(workers):
    (cell,) = cells(workers, "steps: load")
    assert workers.executor().execute([cell])[cell.id].reference == "writer"
    (compared,) = [job.inputs for job in workers.ran if job.kind.name == "compare"]
    assert compared["answers"] != compared["reference"]


def test_a_release_on_which_sharing_changes_a_result_is_measured_alone(workers):
    plan = cells(workers, f"steps: load\nstateless: true\nsweep: {{n: {[*range(10)]}}}\n{CALL}")
    workers.misbehave = lambda job: fakes.ended("mismatch") if job.kind.name == "compare" else None
    records = workers.executor().execute(plan).values()
    assert [(r.shared, r.steps["load"].outcome) for r in records] == [(False, "mismatch")] * 10


@pytest.mark.parametrize(("ending", "written"), [(None, True), (REFUSED, False)])
def test_downgrade_writes_only_a_copy_that_is_proven(workers, monkeypatch, ending, written):
    planner, out = fakes.planner(workers.folder), workers.folder / "out"
    monkeypatch.setattr(
        downgrade, "open_run", lambda *_: contextlib.nullcontext((planner, workers.executor()))
    )
    workers.misbehave = lambda job: ending if str(job.spec.release) == "2.14.1" else None
    wanted = Selection(
        [fakes.saved_model(workers.folder / "m")], parse_terms(["2.14.1"]), (), CheckOptions()
    )
    result = downgrade.downgrade(wanted, out, planner.project, Machine(), Progress())
    assert (result.proven, out.exists()) == (written, written)


def test_explain_keeps_only_the_ops_that_fail_in_the_same_way(workers):
    ops, fails = [f"layer{n}/op" for n in range(12)], replace(REFUSED, phase="compile")

    def misbehave(job):
        if job.kind.name == "capture":
            return StepRecord(Outcome.OK, products={"graph": "g"}, found=Captured(ops, ()))
        if job.kind.name == "extract":
            about = Signature({}, {}), {}, [], Contents(0, 0, {}), 0, []
            products = dict.fromkeys(("model", "calls"), " ".join(job.args.ops))
            return StepRecord(
                Outcome.OK,
                products=products,
                found=Subgraph(dict.fromkeys(job.args.ops, "Neg"), *about),
            )
        if job.kind.name == "jit_compile" and "layer3/op" in job.inputs["calls"]:
            return (
                replace(fails, message="ValueError: something else")
                if "layer8/op" not in job.inputs["calls"]
                else fails
            )
        return None

    workers.misbehave, (cell,) = misbehave, cells(workers, "steps: jit_compile\n" + CALL)
    found = search(Attempt(cell, workers.jobs).task("jit_compile"), fails, Progress(), str)
    assert list(found.best.subgraph.ops) == ["layer3/op", "layer8/op"]


def test_the_total_of_a_check_is_known_from_its_first_line(workers, capsys):
    """The first baseline cannot load the model, so a second one is tried."""
    workers.misbehave = lambda job: (
        REFUSED if str(job.spec.release) == OLD and job.kind.name != "describe" else None
    )
    check(workers, progress=Lines())
    counts = [line.split()[0] for line in capsys.readouterr().err.splitlines()]
    assert ({count.partition("/")[2] for count in counts}, counts[-1]) == ({"6]"}, "[6/6]")


def test_a_quiet_run_says_what_it_is_doing_with_a_count_and_an_estimate(capsys):
    now = [0.0]
    progress = Lines(lambda: now[0])
    progress.planned(3)
    progress.working("a job", "load on TensorFlow 2.22.0")
    for now[0] in range(1, 2 * QUIET_SECONDS + 1):
        progress.tick()
    assert capsys.readouterr().err.splitlines() == [
        f"[0/3] load on TensorFlow 2.22.0 (about {5 * seconds} s left)"
        for seconds in (QUIET_SECONDS, 2 * QUIET_SECONDS)
    ]
