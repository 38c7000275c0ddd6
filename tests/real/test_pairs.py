"""Writers against readers, graded by TensorFlow's promise."""

import shutil

from support import CALL, CASES, measure, triple, write_case
from tfmatrix.envs.cache import cache_root


def test_an_older_reader_is_unpromised_and_an_own_bug_is_inherited(tmp_path):
    done = measure(
        tmp_path, "basics/dense", "--writer", "2.15.1", "--tf", "2.8.0rc1", "--steps", "load"
    )
    step = done.step("basics/dense", "load")
    assert (done.code, step["verdict"]) == (0, "unpromised"), done
    assert "Op type not registered 'DisableCopyOnRead'" in step["message"]

    arguments = ("--writer", "2.10.0", "--tf", "2.15.1", "--steps", "jit_compile")
    cell = measure(tmp_path, "xla/text_encoder", *arguments).cell("xla/text_encoder")
    assert (cell["verdict"], cell["notes"]) == ("known", ["inherited"])


def test_a_later_reader_that_refuses_is_a_breach(tmp_path):
    releases = ("--writer", "2.10.0", "--tf", "2.15.1,2.22.0")
    done = measure(tmp_path, CASES / "keras" / "optimizer_slots.yaml", "--steps", "load", *releases)
    assert done.code == 0, done
    assert done.cell("keras/optimizer_slots", reader="2.15.1")["verdict"] == "pass"
    assert done.cell("keras/optimizer_slots", reader="2.22.0")["notes"] == ["breach"]
    assert (
        "no attribute 'add_slot'"
        in done.step("keras/optimizer_slots", "load", reader="2.22.0")["message"]
    )
    assert ".e B" in done.out


def test_all_pairs_save_once_a_writer_and_read_equal_artifacts_once(tmp_path):
    count = tmp_path / "count"
    code = triple(f"open({str(count)!r}, 'a').write(tf.__version__ + ' ')")
    write_case(tmp_path / "cases", "a", "steps: load\nsweep: {unused: [1, 2]}\n" + CALL, code)
    (tmp_path / "matrix.yaml").write_text(
        "profiles: {grid: {tf: [2.10.0, 2.15.1], all_pairs: yes}}"
    )
    done = measure(tmp_path, "--profile", "grid", "--allow", ".")
    cells = done.matrix["cells"]
    assert (done.code, len(cells)) == (0, 8), done
    assert sorted(count.read_text().split()) == ["2.10.0"] * 2 + ["2.15.1"] * 2
    loads = {
        (c["writer"], c["reader"], c["steps"][1]["seconds"], c["steps"][1]["peak_memory"])
        for c in cells
    }
    assert len(loads) == 4


def test_a_chain_of_three(tmp_path):
    write_case(tmp_path, "a", "steps: load\n" + CALL)
    done = measure(tmp_path, ".", "--writer", "2.8.0rc1", "--via", "2.10.0", "--tf", "2.15.1")
    cell, environments = done.cell("a"), done.matrix["environments"]
    assert (done.code, cell["id"]) == (0, "a@2.8.0rc1>2.10.0>2.15.1:cpu"), done
    assert [(s["step"], environments[s["environments"][0]]["name"]) for s in cell["steps"]] == [
        ("save", "TensorFlow 2.8.0rc1"),
        ("load", "TensorFlow 2.15.1"),
        ("resave", "TensorFlow 2.10.0"),
    ]
    assert cell["steps"][1]["source"] == "resave"


def test_a_model_that_exists_already_is_read_and_left_alone(tmp_path):
    mark = f"open(path + '/{tmp_path.name}', 'w')"
    write_case(tmp_path / "first", "a", "steps: save\n", triple(after=mark))
    measure(tmp_path, "first", "--tf", "2.15.1")
    model = shutil.copytree(
        next(cache_root().glob(f"artifacts/*/{tmp_path.name}")).parent, tmp_path / "m"
    )
    before = {path: path.stat().st_mtime_ns for path in model.rglob("*")}
    (tmp_path / "old.yaml").write_text(
        "title: t\nsaved_model: m\nsteps: [save, load, resave]\n" + CALL
    )
    done = measure(tmp_path, "old.yaml", "--tf", "2.15.1")
    assert (done.code, done.outcomes("old")) == (0, {"load": "ok", "resave": "ok"}), done
    assert {path: path.stat().st_mtime_ns for path in model.rglob("*")} == before
