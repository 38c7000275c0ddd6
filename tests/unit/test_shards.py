"""Splitting a plan and merging its shards, as properties."""

import contextlib
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import identities, load, release, tfmatrix, write_case
from tfmatrix.config.project import load_project
from tfmatrix.errors import BadInput
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.results.folder import read_matrix, write_results
from tfmatrix.results.merge import Part, merge
from tfmatrix.results.plans import PLAN, freeze, read_plan, write_plan
from tfmatrix.results.stored import RunInfo, ShardInfo
from tfmatrix.run.cluster.placement import place, priorities
from tfmatrix.run.collect import collect
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.shards import Costs, balance, split

minors = st.lists(st.integers(4, 12), unique=True, max_size=4)


@pytest.fixture(scope="module")
def planner(folder):
    cases = [
        load(write_case(folder, "plain", "steps: load\nsweep: {n: [1, 2]}\n")),
        load(write_case(folder, "extra", "steps: load\nrequires: {packages: six}\n")),
    ]
    project = load_project(folder)

    def cells(readers, writers=()):
        readers, writers = ([release(f"2.{m}.0") for m in some] for some in (readers, writers))
        return plan_cells(project, cases, Axes(readers, [project.devices["cpu"]], writers))

    return cells


def measured(cells, plan, index, outcome=Outcome.OK):
    mine = [c for c, p in zip(cells, plan.cells, strict=True) if index in (None, p.shard)]
    step = StepRecord(outcome, log="said")
    collected = collect(
        mine,
        {c.id: CellRecord(dict.fromkeys(c.steps, step)) for c in mine},
        None,
        "venv",
        identities(),
    )
    shard = ShardInfo(plan=plan.id, index=index, count=plan.shards)
    return collected.amended(shard=shard)


def frozen(cells, count):
    return freeze(cells, split(cells, count, Costs()), count, "venv", identities())


@settings(max_examples=40)
@given(readers=minors.filter(bool), writers=minors, count=st.integers(1, 6), data=st.data())
def test_shards_in_any_order_merge_into_the_whole(planner, folder, readers, writers, count, data):
    cells = planner(readers, writers)
    plan = frozen(cells, count)
    homes = {(c.spec(), p.shard) for c, p in zip(cells, plan.cells, strict=True)}
    assert len(homes) == len(dict(homes))
    present = data.draw(st.lists(st.integers(1, count)))  # some twice, some never
    merged = merge(plan, [Part(folder, measured(cells, plan, i).matrix) for i in present])
    whole = measured(cells, plan, None).matrix
    for got, wanted, planned in zip(merged.cells, whole.cells, plan.cells, strict=True):
        if planned.shard in present:
            assert got == wanted
        else:
            assert (got.id, got.verdict, got.notes) == (wanted.id, "unresolved", ("missing",))


@given(st.lists(st.floats(0.1, 100), min_size=1, max_size=30), st.integers(1, 8))
def test_no_shard_is_a_whole_environment_behind_another(times, count):
    places = balance(dict(enumerate(times)), [0.0] * count)
    loads = [sum(t for i, t in enumerate(times) if places[i] == p) for p in range(count)]
    assert max(loads) - min(loads) <= max(times) + 1e-9


def test_measured_times_decide_the_split(planner):
    cells = planner([4, 5, 6])
    earlier = [
        replace(
            cell,
            steps=tuple(replace(s, seconds=900 if "2.6" in cell.id else 1) for s in cell.steps),
        )
        for cell in measured(cells, frozen(cells, 1), None).matrix.cells
        if cell.case == "plain"
    ]
    plain = [cell for cell in cells if cell.case.id == "plain"]
    homes = dict(zip((str(c.reader) for c in plain), split(plain, 2, Costs(earlier)), strict=True))
    assert homes == {"2.4.0": 2, "2.5.0": 2, "2.6.0": 1}
    assert split(plain, 2, Costs()) == [1, 2, 1] * 2


def test_foreign_and_conflicting_shards_are_refused_and_a_retry_is_not(planner, folder):
    cells, others = planner([4, 5]), planner([4, 6])
    plan = frozen(cells, 2)

    def part(outcome, cells=cells):
        return Part(folder, measured(cells, frozen(cells, 2), 1, outcome).matrix)

    with pytest.raises(BadInput, match="another plan"):
        merge(plan, [part(Outcome.OK), part(Outcome.OK, others)])
    with pytest.raises(BadInput, match=r"save of plain.* has another outcome"):
        merge(plan, [part(Outcome.OK), part(Outcome.ERROR)])
    retried = merge(plan, [part(Outcome.BROKEN), part(Outcome.OK), part(Outcome.BROKEN)])
    assert retried.cells[0].verdict == "pass"


def test_collect_resumes_from_its_own_output_and_copies_only_the_shards_files(planner, tmp_path):
    cells = planner([4, 5])
    plan = frozen(cells, 2)
    for index in (1, 2):
        write_plan(tmp_path / f"s{index}" / PLAN, plan)
        write_results(tmp_path / f"s{index}", measured(cells, plan, index))
    assert read_plan(tmp_path / "s1") == plan
    (tmp_path / "secret").write_text("mine")
    link = next(tmp_path.glob("s2/logs/*"))
    link.unlink()
    link.symlink_to(tmp_path / "secret")

    half = tfmatrix(tmp_path, "collect", "s1", "--out", "all")
    assert half.code == 3, half
    assert "MISSING" in half.out
    assert "shard 2/2" in half.out
    assert tfmatrix(tmp_path, "collect", "all", "s2", "--out", "all").code == 0
    assert read_matrix(tmp_path / "all").cells == measured(cells, plan, None).matrix.cells
    assert [path.read_text() for path in tmp_path.glob("all/logs/*")] == ["said"] * 11

    assert tfmatrix(tmp_path, "collect", "--plan", "s1", "--out", "none").code == 3
    stored = json.loads((tmp_path / "s1" / "matrix.json").read_text())
    (tmp_path / "s1" / "matrix.json").write_text(json.dumps(stored | {"shard": None}))
    assert "s1: this is not a shard" in tfmatrix(tmp_path, "collect", "s1", "s2").err


def test_work_goes_where_its_environment_is_and_spreads_when_it_is_large():
    a, b, c = (TensorFlowSpec(release(f"2.{minor}.0")) for minor in (4, 5, 6))
    assert place({a: 9, b: 9}, {"one": [str(b)], "two": []}) == {a: ["two"], b: ["one"]}
    homes = place({a: 1, b: 1, c: 20}, dict.fromkeys("wxyz", ()))
    assert (len(set(homes[c])), len(homes[a])) == (4, 1)


def test_dask_starts_with_saving_and_within_a_stage_with_the_longest_environment():
    short, long = (TensorFlowSpec(release(f"2.{minor}.0")) for minor in (4, 5))
    given = priorities({short: 1, long: 9})
    assert len(set(given.values())) == len(given)
    assert sorted(given, key=given.get, reverse=True) == [
        (stage, spec) for stage in ("save", "resave", "read") for spec in (long, short)
    ]


@pytest.mark.parametrize(
    ("one", "other", "refused"),
    [
        ({"rules": "a", "versions": {"load": 1}}, {"rules": "b", "versions": {"load": 1}}, False),
        ({"rules": "a", "versions": {"load": 1}}, {"rules": "b", "versions": {"load": 2}}, True),
        ({"rules": "a"}, {"rules": "b"}, True),
    ],
)
def test_shards_that_other_jobs_measured_are_refused(planner, folder, one, other, refused):
    cells = planner([4, 5])
    plan = freeze(cells, split(cells, 2, Costs()), 2, "venv", identities())
    runs = (RunInfo(tfmatrix="0", started="", seconds=0, cpu="", **keys) for keys in (one, other))
    parts = [
        Part(folder, measured(cells, plan, n).amended(run=run).matrix)
        for n, run in enumerate(runs, 1)
    ]
    with pytest.raises(BadInput, match="another version") if refused else contextlib.nullcontext():
        assert len(merge(plan, parts).cells) == len(cells)
