"""Stateless cases in shared processes, and the generated op rows that use them."""

import re

import pytest
from support import CALL, measure, triple, write_case

ROWS = f"{CALL}steps: load\nstateless: true\nsweep: {{n: {list(range(9))}}}\n"


def cells(done):
    return {cell["variant"]["n"]: cell for cell in done.matrix["cells"]}


def test_passes_share_a_process_and_a_crash_is_measured_alone(tmp_path):
    before = "import os; print('PID', os.getpid())\nif params['n'] == 4: os.abort()"
    write_case(tmp_path, "a", ROWS, triple(before))
    done = measure(tmp_path, "a.yaml", "--tf", "2.15.1")
    found = cells(done)
    assert [n for n, cell in found.items() if cell["verdict"] != "pass"] == [4], done
    shared = [n for n, cell in found.items() if "shared" in cell["notes"]]
    assert len(shared) >= 6
    assert not {4, 8} & set(shared)
    logs = [done.log("a", "save", variant={"n": n}) for n in shared]
    pids = [pid for log in logs for pid in re.findall(r"PID (\d+)", log)]
    assert (len(pids), len(set(pids))) == (len(shared), 2)  # before the crash, and after it


def test_a_pass_that_only_sharing_gives_unpacks_the_release(tmp_path):
    before = """
        left_behind, tf.left_behind = hasattr(tf, "left_behind"), True
        if params["n"] and not left_behind:
            tf.reshape([1], [2])
    """
    write_case(tmp_path, "a", ROWS.replace("load", "save"), triple(before))
    done = measure(tmp_path, "a.yaml", "--tf", "2.15.1")
    assert "every cell on 2.15.1 is measured alone" in done.err
    assert [cell["steps"][0]["outcome"] for cell in cells(done).values()] == ["ok", *["error"] * 8]
    assert not any("shared" in cell["notes"] for cell in cells(done).values())


def test_returned_calls_are_compared_and_a_bad_list_is_not_blamed_on_tensorflow(tmp_path):
    after = """
        import numpy as np
        x = np.array([1, 2], "float32")
        calls = [{"inputs": {"x": x}, "outputs": {"y": x * params["n"]}}]
        return {0: [], 1: None, 5: [{"input": x}]}.get(params["n"], calls)
    """
    rest = "calls: returned\nsteps: load\ntolerance: 0.001\nsweep: {n: [0, 1, 2, 3.001, 5]}\n"
    write_case(tmp_path, "a", rest, triple(after=after))
    found = cells(measure(tmp_path, "a.yaml", "--tf", "2.15.1"))
    outcomes = [cell["steps"][-1]["outcome"] for cell in found.values()]
    assert outcomes == ["broken", "broken", "mismatch", "ok", "broken"]


@pytest.mark.parametrize(
    ("case", "ops", "dtype", "wrong"),
    [
        (
            "finite",
            "Abs,Add,Conv2D,Transpose,Softmax,MatMul,ConjugateTranspose,Ndtri",
            "float32",
            {("ConjugateTranspose", "jit_compile"), ("Ndtri", "jit_compile")},
        ),
        ("special", "Sum,Max", "float32", {("Max", "jit_compile")}),
    ],
)
def test_op_rows_find_wrong_answers_without_being_told(tmp_path, case, ops, dtype, wrong):
    chosen = [word for op in ops.split(",") for word in ("--variant", f"op={op}")]
    done = measure(
        tmp_path, f"ops/{case}", "--tf", "2.22.0", "--variant", f"dtype={dtype}", *chosen
    )
    steps = [(c["variant"]["op"], step) for c in done.matrix["cells"] for step in c["steps"]]
    assert {(op, step["step"]) for op, step in steps if step["outcome"] != "ok"} == wrong
    assert done.code == 0, done
