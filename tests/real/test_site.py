"""The site in headless Chromium, opened from a file, and the files beside it."""

import functools
import json
import shutil
from dataclasses import replace
from urllib.parse import quote
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from support import CASES, ROOT, export, judged, tfmatrix, write_case
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import EnvironmentRecord, StepRecord
from tfmatrix.results.folder import Collected, write_results
from tfmatrix.results.stored import RunInfo
from tfmatrix.worker.messages import OutputResult

MARKUP = (
    '</script><img src=x onerror="window.hacked=1"> **bold** @team [a](https://b.c) ]]> \x1b[31m'
)
RELEASES = ["2.5.2", "2.5.3", "2.15.1", "2.23.0.dev20261202"]
ENV = (EnvironmentRecord("e1", "TensorFlow", "venv", "numpy==1.26.4"),)
WRONG = "shipped/odd[size=1]@2.15.1:cpu"


def store(folder, day, outcome_of):
    """What the site shows is any stored run, so these records need not have been measured."""
    title = json.dumps(MARKUP)
    odd = write_case(folder / "cases" / "shipped", "odd", "sweep: {size: [1, 2]}\n")
    odd.write_text(
        odd.read_text().replace("title: odd", f"title: {title}\nlinks: ['javascript:x()']")
    )
    parts = [
        judged(odd, RELEASES, outcome_of, devices=("cpu", "gpu")),
        judged(folder / "cases/signatures/input_order.yaml", RELEASES, outcome_of, RELEASES),
    ]
    run = RunInfo(tfmatrix="0", started=f"2026-12-{day}T03:00:00+00:00", seconds=1, cpu="any")
    update = {
        "run": run,
        "cells": parts[0].matrix.cells + parts[1].matrix.cells,
        "cases": parts[0].matrix.cases | parts[1].matrix.cases,
    }
    merged = Collected(parts[0].matrix.model_copy(update=update), parts[0].files | parts[1].files)
    write_results(folder / day, merged)
    return tfmatrix(folder, "report", day, "--out", "site")


def yesterday(cell, step):
    if cell.device.gpu:
        return StepRecord(Outcome.UNAVAILABLE, message="no GPU")
    if (cell.case.id, step, str(cell.reader)) == ("signatures/input_order", "resave", "2.5.2"):
        return StepRecord(Outcome.ERROR, "save", "not compatible with the shape")
    return None


def today(cell, step):
    if (cell.id, step) == (WRONG, "iree"):
        wrong = {"y": OutputResult("differs", drift=0.5, worst={"got": 4.5, "expected": 3.0})}
        return StepRecord(
            Outcome.MISMATCH, "compare", MARKUP, outputs=wrong, log=MARKUP, environments=ENV
        )
    return yesterday(cell, step)


@pytest.fixture(scope="module")
def site(folder):
    shutil.copytree(CASES / "signatures", folder / "cases" / "signatures")
    (folder / "results").mkdir()
    shutil.copy(ROOT / "results" / "backports.json", folder / "results")
    for day, outcomes in (("24", yesterday), ("25", today), ("25", today)):
        done = store(folder, day, outcomes)
        assert done.code == 0, done
    return folder / "site"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, site):
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.on("pageerror", lambda error: trouble.append(error.stack))
    page.on("console", lambda said: said.type == "error" and trouble.append(said.text))
    page.on("request", lambda sent: sent.url.startswith("file:") or trouble.append(sent.url))

    def go(address="", root=site):
        page.goto((root / "index.html").as_uri() + address)
        return page

    yield go
    assert (trouble, page.evaluate("window.hacked")) == ([], None)
    page.close()


def rows(page):
    return page.locator(".matrix tr.line:not(.group)")


def test_the_first_screen_says_when_what_changed_and_what_is_wrong(visit):
    page = visit()
    expect(page.locator("#overview time")).to_have_text("2026-12-25 at 03:00 UTC")
    changed, newest, nightly = page.locator("#news section").all()
    expect(changed).to_contain_text(f"{WRONG}iree: new failure")
    expect(newest).to_contain_text("1 wrong answer")
    expect(nightly).to_contain_text("6 passing, 2 not measured")


def test_filters_and_folds_live_in_the_address(visit):
    page = visit()
    expect(rows(page)).to_have_count(3)
    page.get_by_label("Search").fill("TF1 keys")
    expect(rows(page)).to_have_count(1)
    page.get_by_label("Search").fill("")
    page.get_by_label("Outcome").select_option("mismatch")
    page.reload()
    expect(rows(page)).to_have_count(1)
    page.get_by_label("Step").select_option("load")
    expect(page.get_by_role("status")).to_have_text("No row fits these filters.")
    expect(rows(visit("#/?device=gpu"))).to_have_count(2)
    page.get_by_role("button", name="Not measured").click()
    expect(rows(page)).to_have_count(0)
    assert page.url.endswith("#/?device=gpu&fold=unmeasured")


def test_a_cell_opens_by_link_and_its_markup_stays_text(visit):
    page = visit(f"#/?cell={quote(WRONG)}")
    dialog = page.get_by_role("dialog")
    assert dialog.locator(".message").text_content() == MARKUP
    for words in ("drift 0.5", "numpy==1.26.4", "--variant size=1 --backend venv --no-cache"):
        expect(dialog).to_contain_text(words)
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    page.locator(".matrix .surprise").click()
    dialog.get_by_role("link", name="bold").click()
    assert page.locator("#view h1").text_content() == MARKUP
    expect(page.locator("img, a[href^=javascript]")).to_have_count(0)
    expect(page.locator("#view")).to_contain_text("iree on 2.15.1: passes → wrong answer")
    expect(visit("#/?cell=gone@1.0:cpu").get_by_role("dialog")).to_contain_text("no such cell")


def test_the_keyboard_reaches_and_opens_a_cell(visit):
    page = visit()
    page.locator("select[name=release]").focus()
    for key in ("Tab", "ArrowDown", "ArrowDown", "End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#cell-title")).to_have_text(WRONG)
    page.keyboard.press("Escape")
    expect(page.locator(".matrix .surprise")).to_be_focused()


def test_outcomes_differ_without_colour(visit):
    look = """marks => marks.map(mark =>
        getComputedStyle(mark, '::before').content + getComputedStyle(mark).borderTopStyle)"""
    looks = visit().locator(".legend > li > .mark").evaluate_all(look)
    assert len(set(looks)) == len(looks) == 9


def test_a_case_page_tells_its_story(visit):
    view = visit("#/case?name=signatures/input_order").locator("#view")
    expect(view.locator(".answer")).to_contain_text(
        "fails on 2.5.0–2.5.2; fixed in 2.5.3; fails on"
    )
    expect(view.get_by_role("region").locator(".strip")).to_have_count(20)
    expect(view).to_contain_text("model: input_order.py:export")


def test_the_upgrade_ledger_and_iree_views(visit):
    page = visit("#/upgrade?from=2.5.2&to=2.15.1")
    expect(page.locator("details", has_text="Breaks: 1")).to_contain_text("iree: wrong answer")
    expect(page.locator("details", has_text="Fixed: 1")).to_contain_text("signatures/input_order")
    page.get_by_label("From").select_option("2.5.3")
    expect(page.locator("#view")).to_contain_text("Fixed: 0")
    branch = visit("#/backports").locator(".branch", has_text="fixed in 2.5.3")
    expect(branch.locator("li")).to_have_text(["2.5.0", "2.5.2", "2.5.3"])
    wrong = visit("#/iree").get_by_role("row", name="wrong answer").first
    expect(wrong.locator("td")).to_have_text(["0", "0", "1", "0"])


def test_the_page_of_wrong_answers(visit):
    page = visit()
    page.get_by_role("link", name="1 distinct wrong answer: 1 on ordinary inputs").click()
    facts = page.locator(".wrong dd")
    expect(facts).to_contain_text(["iree", "2.15.1", "4.5", "3.0", "onerror"])
    expect(page.locator(".wrong pre")).to_contain_text("--variant size=1")
    page.get_by_label("Release").select_option("2.5.3")
    expect(page.get_by_role("status")).to_have_text("No wrong answer fits these filters.")


@pytest.fixture(scope="module")
def wide_site(tmp_path_factory):
    """Two op rows on every minor and on some patches, with a second run beside them."""
    folder = tmp_path_factory.mktemp("wide")
    minors = ["1.15.5", *(f"2.{minor}.1" for minor in range(23)), "2.23.0.dev20261202"]

    def outcome_of(cell, step):
        if cell.variant.labels.get("dtype") != "float32" or step != "jit_compile":
            return None
        if str(cell.reader) == "2.3.1" and cell.device.name == "cpu":
            return StepRecord(Outcome.BROKEN)
        wrong = str(cell.reader) in ("2.8.0rc0", "2.20.1") and cell.device.name != "cpu"
        return StepRecord(Outcome.MISMATCH) if wrong else None

    rest = "sweep: {op: [Erf], dtype: [int32, float32]}\nsteps: [load, jit_compile]\n"
    path, devices = write_case(folder, "ops", rest), ("cpu", "cpu-no-onednn")
    write_results(folder / "r", judged(path, [*minors, "2.8.0rc0"], outcome_of, devices=devices))
    write_results(folder / "more", judged(write_case(folder, "heavy"), ["2.22.1"], outcome_of))
    assert tfmatrix(folder, "report", "r", "--also", "more", "--out", "site").code == 0
    return folder / "site"


def test_the_footer_names_the_processors_of_every_run(visit, tmp_path):
    for name in ("Xeon", "EPYC"):
        run = RunInfo(tfmatrix="0", started="2026-12-01T03:00:00+00:00", seconds=1, cpu=name)
        results = judged(write_case(tmp_path, name), ["2.22.1"], lambda *_: None)
        write_results(tmp_path / name, results.amended(run=run))
    assert tfmatrix(tmp_path, "report", "Xeon", "--also", "EPYC", "--out", "site").code == 0
    expect(visit(root=tmp_path / "site").locator("footer")).to_contain_text("on EPYC; Xeon")


def test_every_minor_fits_one_screen_and_opens_into_patches_and_devices(visit, wide_site):
    page = visit(root=wide_site)
    page.set_viewport_size({"width": 1440, "height": 900})
    expect(rows(page)).to_contain_text(["Erf, float32", "Erf, int32", "heavy"])
    for name in ("1.15", "nightly"):
        expect(page.get_by_role("columnheader", name=name)).to_be_in_viewport(ratio=1)
    changing = rows(page).first
    marks = changing.locator(".mark").evaluate_all("all => all.map(one => one.classList[1])")
    assert {n: m for n, m in enumerate(marks, -1) if m != "ok"} == {3: "broken", 20: "mismatch"}
    changing.locator(".mixed").click()
    expect(page.get_by_role("dialog").locator(".strip")).to_have_count(4)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="2.8").click()
    expect(changing.locator(".mismatch")).to_have_count(2)


@pytest.mark.parametrize(
    ("failing", "hollow"),
    [
        (lambda cell, step: step == "iree", ["2.20.1"]),
        (lambda cell, step: step == "load" and cell.device.name != "cpu", ["2.20.1"]),
        (lambda cell, step: step == "load", []),
    ],
    ids=["step", "device", "both devices"],
)
def test_a_pass_is_hollow_where_what_fails_elsewhere_did_not_run(visit, tmp_path, failing, hollow):
    def outcome_of(cell, step):
        wrong = str(cell.reader) == "2.19.1" and failing(cell, step)
        return StepRecord(Outcome.MISMATCH) if wrong else None

    path = write_case(tmp_path, "a", "steps: [load, {step: iree, readers: [2.19, 2.21]}]\n")
    run = judged(path, ["2.19.1", "2.20.1", "2.21.1"], outcome_of, devices=("cpu", "cpu-onednn"))
    cells = tuple(c for c in run.matrix.cells if (c.reader, c.device) != ("2.20.1", "cpu-onednn"))
    write_results(tmp_path / "r", run.amended(cells=cells))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    line = rows(visit(root=tmp_path / "site"))
    expect(line.locator(".strip")).to_have_count(3)
    titles = line.locator(".partial").evaluate_all("all => all.map(one => one.title)")
    assert [title.split("@")[1].split(":")[0] for title in titles] == hollow


def test_the_op_page_is_searched_from_the_front_page(visit, wide_site):
    page = visit(root=wide_site)
    page.get_by_label("Op", exact=True).fill("erf float32")
    page.keyboard.press("Enter")
    expect(page.locator(".ops tbody td").first).to_have_text("ops")
    expect(page.locator(".ops tbody td a")).to_have_text(
        [
            "passes on 1.15.5 to 2.22.1",
            "passes on 1.15.5 to 2.2.1, 2.4.1 to 2.22.1",
            "passes on 2.3.1 with cpu-no-onednn",
            "wrong answer on 2.8.0rc0, 2.20.1 with cpu-no-onednn",
        ]
    )
    expect(page.get_by_role("status")).to_have_text(
        "1 row. Not measured for these: TFLite, IREE, ONNX Runtime, OpenVINO."
    )


def test_the_op_page_says_since_when_and_names_a_device_that_alone_fails(visit, tmp_path):
    def outcome_of(cell, step):
        if step == "load" and cell.device.name != "cpu":
            return StepRecord(Outcome.MISMATCH)
        too_old = step == "jit_compile" and str(cell.reader) == "2.19.1"
        return StepRecord(Outcome.ERROR) if too_old else None

    rest = "sweep: {op: [Erf], dtype: [float32]}\nsteps: [load, jit_compile]\n"
    path, releases = write_case(tmp_path, "a", rest), ["2.19.1", "2.20.1", "2.21.1"]
    run = judged(path, releases, outcome_of, devices=("cpu", "cpu-onednn"))
    cells = tuple(c for c in run.matrix.cells if (c.reader, c.device) != ("2.20.1", "cpu-onednn"))
    write_results(tmp_path / "r", run.amended(cells=cells))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    expect(visit("#/ops", tmp_path / "site").locator(".ops tbody td a")).to_have_text(
        [
            "passes on 2.19.1 to 2.21.1",
            "wrong answer on 2.19.1, 2.21.1 with cpu-onednn",
            "passes on 2.20.1 to 2.21.1; error on 2.19.1",
        ]
    )


def test_a_span_passes_over_a_patch_that_did_not_run_but_not_over_a_minor(visit, tmp_path):
    def outcome_of(cell, step):
        return StepRecord(Outcome.MISMATCH) if step == "iree" else None

    steps = "steps: [load, {step: iree, readers: [2.18.1, 2.19.1, 2.21.1]}]\n"
    path = write_case(tmp_path, "a", "sweep: {op: [Erf], dtype: [float32]}\n" + steps)
    releases = ["2.18.1", "2.19.0", "2.19.1", "2.20.1", "2.21.1"]
    write_results(tmp_path / "r", judged(path, releases, outcome_of))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    span = "2.18.1 to 2.19.1, 2.21.1"
    expect(visit("#/wrong", tmp_path / "site").locator(".wrong dd").nth(1)).to_have_text(span)
    page = visit("#/ops", tmp_path / "site")
    expect(page.locator(".ops tbody td").last).to_have_text(f"wrong answer on {span}")


def test_a_runtime_s_view_names_devices_only_where_they_differ(visit, tmp_path):
    def outcome_of(cell, step):
        fine = str(cell.reader) == "2.21.1" and cell.device.name == "cpu"
        return StepRecord(Outcome.ERROR, "compile") if step == "iree" and not fine else None

    path, devices = write_case(tmp_path, "a", "steps: iree\n"), ("cpu", "cpu-onednn")
    write_results(tmp_path / "r", judged(path, ["2.20.1", "2.21.1"], outcome_of, devices=devices))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    marks = visit("#/iree", tmp_path / "site").locator(".phase")
    expect(marks).to_have_text(["compile", "cpu", "compilecpu-onednn"])


def test_one_change_on_many_releases_is_one_item(visit, tmp_path):
    path, releases = (
        write_case(tmp_path, "a", "steps: [load, resave]\n"),
        ["2.9.3", "2.10.1", "2.15.1"],
    )
    for day, record in ((24, None), (25, StepRecord(Outcome.ERROR, "load"))):
        found = judged(path, releases, lambda _, step, record=record: step != "save" and record)
        run = RunInfo(tfmatrix="0", started=f"2026-12-{day}T03:00:00+00:00", seconds=1, cpu="any")
        write_results(tmp_path / "r", Collected(found.matrix.model_copy(update={"run": run}), {}))
        assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    page = visit("#/changes", tmp_path / "site")
    said = ["a load, resave: new failure on 2.9.3, 2.10.1, 2.15.1.", "The first run."]
    expect(page.locator(".changes li")).to_have_text(said)
    page.get_by_role("link", name="a@2.10.1:cpu").click()
    expect(page.get_by_role("dialog")).to_contain_text("read by 2.10.1")
    history = visit("#/case?name=a", tmp_path / "site").locator(".changes li")
    expect(history).to_contain_text(["load on 2.9.3, 2.10.1, 2.15.1: passes → error", "resave on"])


CAUSES = """
    title: Call `erf`
    sweep: {op: [Erf], dtype: [float32, int32, int64], inputs: [ordinary]}
    steps: [onnxruntime]
    expect:
      - step: onnxruntime
        variant: {dtype: [int32, int64]}
        outcome: mismatch
        kind: extreme
        cause: rounds
        reason: It rounds `x`.
        example: {inputs: x=np.int32(1), code: x + x, right: "2", prints: "3", tf: 2.22.1}
      - {step: onnxruntime, variant: {dtype: float32}, outcome: mismatch, kind: nonfinite}
"""


def with_runtimes(path, releases, choices, outcome_of):
    """Stored results, as if each of these choices of runtimes had been asked for."""
    cells, run = [], None
    for chosen in choices:
        run = judged(path, releases, functools.partial(outcome_of, chosen))
        for plain in run.matrix.cells:
            cell = replace(plain, variant=plain.variant | chosen, runtimes=chosen)
            cells.append(replace(cell, id=f"{cell.name}@{cell.reader}:cpu"))
    return run.amended(cells=tuple(cells))


def test_a_cause_is_shown_once_with_its_draft_and_nan_is_not_counted(visit, tmp_path):
    def outcome_of(chosen, cell, step):
        wrong = chosen["onnxruntime"] != "1.20.1" or cell.variant.labels["dtype"] == "float32"
        return StepRecord(Outcome.MISMATCH) if wrong and step != "save" else None

    path = write_case(tmp_path, "a", CAUSES)
    path.write_text(path.read_text().replace("title: a\n", ""))
    choices = [{"onnxruntime": release} for release in ("1.20.1", "1.26.0", "1.32.0")]
    write_results(tmp_path / "r", with_runtimes(path, ["2.22.1"], choices, outcome_of))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    page = visit(root=tmp_path / "site")
    expect(rows(page)).to_have_count(3)
    expect(rows(page).locator("code")).to_have_text(["erf"] * 3)
    expect(rows(page).locator(".mark.differs")).to_have_count(1)
    view = visit("#/wrong", tmp_path / "site").locator("#view")
    expect(view).to_contain_text("1 distinct wrong answer: 0 on ordinary inputs and 1 on extreme")
    expect(view.locator(".wrong h3").first).to_have_text("ONNX Runtime: It rounds x.")
    for words in ("ONNX Runtime 1.26.0, after 1.20.1, which is right", "return x + x"):
        expect(view.locator(".wrong details")).to_contain_text(words)
    page = visit("#/ops?dtype=int32", tmp_path / "site")
    courses = page.locator(".ops tbody td a")
    expect(courses).to_have_text(["wrong answer on 1.26.0, 1.32.0", "passes on 1.20.1"])
    courses.last.click()
    expect(page.locator("#cell-title")).to_contain_text("onnxruntime=1.20.1]@2.22.1")
    expect(page.get_by_role("dialog")).to_contain_text("cpu, ONNX Runtime 1.32.0")


def test_another_run_adds_the_same_case_on_a_runtime(tmp_path):
    path, choices = write_case(tmp_path, "a"), [{"keras": "3.16.0"}]
    write_results(tmp_path / "r", judged(path, ["2.22.1"], lambda *_: None))
    write_results(tmp_path / "same", judged(path, ["2.21.0"], lambda *_: None))
    write_results(tmp_path / "on", with_runtimes(path, ["2.22.1"], choices, lambda *_: None))
    assert tfmatrix(tmp_path, "report", "r", "--also=same", "--also=on", "--out", "site").code == 0
    cells = json.loads((tmp_path / "site" / "matrix.json").read_text())["cells"]
    assert [cell["id"] for cell in cells] == ["a@2.22.1:cpu", "a[keras=3.16.0]@2.22.1:cpu"]


def test_a_model_that_two_runs_measured_on_a_runtime_counts_once(visit, tmp_path):
    path = write_case(tmp_path, "a", "steps: iree\n")
    usual = judged(path, ["2.22.1"], lambda *_: None)
    write_results(tmp_path / "r", usual)
    named = with_runtimes(path, ["2.22.1"], [usual.matrix.cells[0].runtimes], lambda *_: None)
    write_results(tmp_path / "on", named)
    assert tfmatrix(tmp_path, "report", "r", "--also=on", "--out", "site").code == 0
    assert len(json.loads((tmp_path / "site" / "matrix.json").read_text())["cells"]) == 2
    passing = visit("#/iree", tmp_path / "site").get_by_role("row", name="runs and matches")
    expect(passing.locator("td")).to_have_text(["1"])


def test_an_upgrade_takes_a_keras_on_each_side(visit, tmp_path):
    def outcome_of(chosen, cell, step):
        refused = (chosen["writer_keras"], chosen["keras"], step) == ("3.15.1", "3.16.0", "load")
        wrong = chosen == {"keras": "3.16.0", "writer_keras": "3.16.0"} and step != "save"
        return (
            StepRecord(Outcome.ERROR if refused else Outcome.MISMATCH) if refused or wrong else None
        )

    kerases = ("3.15.1", "3.16.0")
    choices = [
        {"keras": reader, "writer_keras": writer} for reader in kerases for writer in kerases
    ]
    path = write_case(tmp_path, "a", "steps: [load, resave]\n")
    write_results(tmp_path / "r", with_runtimes(path, ["2.22.1"], choices, outcome_of))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    page = visit("#/upgrade", tmp_path / "site")
    page.get_by_label("Keras before").select_option("3.15.1")
    page.get_by_label("Keras after").select_option("3.16.0")
    expect(page.locator("details", has_text="Breaks: 1")).to_contain_text("load, resave: wrong")
    expect(page.locator("details", has_text="with Keras 3.16.0: 1")).to_contain_text("load: error")
    page = visit("#/case?name=a", tmp_path / "site")
    expect(page.get_by_role("region", name="Keras writer").locator(".strip")).to_have_count(4)
    expect(page.locator(".answer", has_text="load: error on Keras 3.16.0.")).to_have_count(1)


def test_a_model_that_another_keras_saved_has_a_row_of_its_own(visit, tmp_path):
    def outcome_of(chosen, cell, step):
        return StepRecord(Outcome.ERROR) if "writer_keras" in chosen and step == "load" else None

    choices = [{"keras": "3.12.4"}, {"keras": "3.12.4", "writer_keras": "3.16.0"}]
    path = write_case(tmp_path, "a", "steps: [load]\n")
    write_results(tmp_path / "r", with_runtimes(path, ["2.22.1"], choices, outcome_of))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    found = rows(visit(root=tmp_path / "site"))
    expect(found.filter(has_text="saved by Keras 3.16.0").locator(".mark.error")).to_have_count(1)
    expect(found.filter(has_not_text="saved by").locator(".mark.ok")).to_have_count(1)


def test_the_published_site_opens_in_under_a_megabyte(visit, tmp_path):
    others = [
        f"--also=results/{name}"
        for name in ("ops", "attributes", "keras", "converted", "targets", "heavy")
    ]
    assert tfmatrix(ROOT, "report", "results", *others, "--out", tmp_path).code == 0
    page = visit(root=tmp_path)
    expect(rows(page).first).to_contain_text("Re-save a TF1 model")
    addresses = page.locator("script[src], link[rel=stylesheet]").evaluate_all(
        "all => all.map(one => one.getAttribute('src') ?? one.getAttribute('href'))"
    )
    assert sum((tmp_path / name).stat().st_size for name in ("index.html", *addresses)) < 1e6
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) < 5000
    assert sum(path.stat().st_size for path in files) < 100e6
    totals = visit("#/iree", tmp_path).get_by_role("region", name="Cells by phase")
    assert int(totals.locator("tbody tr").first.locator("td").last.inner_text()) > 0


VIEWS = ["", "upgrade", "wrong", "backports", "iree", "changes", "case?name=signatures/input_order"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_passes_the_accessibility_check(visit, site, wide_site, scheme):
    places = [*((view, site) for view in (*VIEWS, f"?cell={quote(WRONG)}")), ("ops", wide_site)]
    for view, root in (*places, ("?open=2.8", wide_site)):
        page = visit(f"#/{view}", root)
        page.emulate_media(color_scheme=scheme)
        page.reload()
        page.locator("dialog[open]" if "cell" in view else "#view > div > *").first.wait_for()
        found = Axe().run(page, options={"preload": False}).response["violations"]
        assert [(one["id"], one["nodes"][0]["html"]) for one in found] == [], view


@pytest.mark.parametrize("view", VIEWS)
def test_no_view_is_wider_than_a_phone(visit, view):
    page = visit(f"#/{view}")
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator("h1:visible")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_large_matrix_holds_only_what_is_in_sight(visit, tmp_path):
    path = write_case(tmp_path, "a", f"sweep: {{n: {list(range(1000))}}}\n")
    one = judged(path, ["2.4.0"], lambda *_: None).matrix
    cells = [
        replace(c, id=f"{c.name}@2.{n}.0:cpu", writer=f"2.{n}.0", reader=f"2.{n}.0")
        for c in one.cells
        for n in (range(100) if c.variant["n"] > 950 else [0])
    ]
    write_results(tmp_path / "r", Collected(one.model_copy(update={"cells": cells})))
    assert tfmatrix(tmp_path, "report", "r", "--out", "site").code == 0
    page = visit(root=tmp_path / "site")
    expect(page.get_by_role("columnheader", name="2.99")).to_be_in_viewport(ratio=0.9)
    page.locator(".matrix").evaluate("frame => frame.scrollTo(1e6, 1e6)")
    expect(page.locator('[aria-label^="a[n=999]@2.99.0"]')).to_be_attached()
    assert page.locator(".matrix .strip").count() < 5000


def test_a_check_opens_on_its_models_and_has_no_empty_tab(visit, tmp_path):
    models = export(tmp_path / "models", "2.15.1", dense=("dense", {}))
    (models / "<img src=x onerror=window.hacked=1>.h5").touch()
    done = tfmatrix(tmp_path, "check", models, "--tf", "2.22.0")
    assert tfmatrix(tmp_path, "report", "results/latest", "--out", "site").code == 0
    page = visit(root=tmp_path / "site")
    expect(page.get_by_text(done.matrix["check"]["sentence"]).first).to_be_visible()
    expect(page.locator(".model.unknown h2")).to_contain_text("<img src=x")
    expect(page.locator(".model.safe tbody tr")).to_contain_text(["serving_default"])
    expect(page.locator(".overview tbody tr")).to_contain_text(["unknown", "densesafe"])
    tabs = page.locator("nav a:visible").all_inner_texts()
    assert not {"Backports", "IREE", "Changes"} & set(tabs), tabs
    page.locator(".model.safe tbody a").click()
    expect(page.get_by_text("tfmatrix check").first).to_be_visible()

    stored = done.matrix
    stored["check"]["sentence"] = "After `tfmatrix <migrate>`, it is safe."
    for name, code in (("dense", ["tfmatrix <migrate>"]), ("de`nse", [])):
        stored["check"]["models"][0]["model"] = name
        (tmp_path / "results/latest/matrix.json").write_text(json.dumps(stored))
        assert tfmatrix(tmp_path, "report", "results/latest", "--out", "site").code == 0
        expect(visit(root=tmp_path / "site").locator("h1 + .answer code")).to_have_text(code)


def test_a_check_shows_where_an_output_changed(visit, tmp_path):
    boxes = ("mixed", {"mixture": "boxes", "faulty": True})
    models = export(tmp_path / "models", "2.15.1", source="owned.py", boxes=boxes)
    rows = np.zeros((40, 16))  # the resize is right where an image has no contrast
    rows[[6, 34]] = np.random.RandomState(0).uniform(-1, 1, (2, 16))
    np.savetxt(tmp_path / "<b>rows.csv", rows, delimiter=",")
    assert (
        tfmatrix(tmp_path, "check", models, "--tf", "2.22.0", "--inputs", "<b>rows.csv").code == 1
    )
    assert tfmatrix(tmp_path, "report", "results/latest", "--out", "site").code == 0
    page = visit(root=tmp_path / "site")
    moved = page.locator(".errors tbody td:first-child").all_inner_texts()
    assert sorted(moved) == ["<b>rows.csv, row 35", "<b>rows.csv, row 7"]
    expect(page.locator(".errors rect.wrong").first).to_be_visible()
    assert Axe().run(page, options={"preload": False}).response["violations"] == []


def test_the_files_beside_it(site):
    stored = json.loads((site / "matrix.json").read_text())
    jsonschema.validate(stored, json.loads((site / "matrix.schema.json").read_text()))
    assert len(json.loads((site / "history.json").read_text())["runs"]) == 2
    said = MARKUP.partition(" \x1b")[0]
    (entry,) = ElementTree.parse(site / "feed.xml").findall("{*}entry")
    assert said in entry.find("{*}content").text
    tests = ElementTree.parse(site / "junit.xml")
    (failure,) = tests.findall(".//failure")
    assert len(tests.findall(".//testcase")) == 32
    assert said in failure.get("message")
    assert "1 wrong answer" in ElementTree.parse(site / "badges/latest.svg").getroot().get(
        "aria-label"
    )
    summary = (site / "summary.md").read_text()
    assert "onerror" in summary
    assert not [live for live in ("<img", "**bold", "@team", "https://", "\x1b") if live in summary]


def test_another_page_is_left_alone(site, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    done = tfmatrix(tmp_path, "report", site, "--out", ".")
    assert (done.code, [path.read_text() for path in tmp_path.iterdir()]) == (2, ["mine"])
