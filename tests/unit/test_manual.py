"""The manual's commands, links and examples, and the schemas that are generated from the code."""

import functools
import itertools
import json
import re
import shlex
from collections import Counter

import click
import jsonschema
import pytest
import yaml
from support import CASES, ROOT
from tfmatrix.cli import COMMANDS, main
from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import load_project
from tfmatrix.config.schemas import schemas
from tfmatrix.judge.expectations import exit_code
from tfmatrix.report.wrong_answers import causes
from tfmatrix.results.folder import read_matrix
from tfmatrix.results.merge import beside

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LINES = [
    line
    for page in PAGES
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    for line in block.splitlines()
    if line.startswith("tfmatrix ")
]


@pytest.mark.parametrize("line", LINES)
def test_a_command_of_the_manual_is_understood(line, tmp_path, monkeypatch):
    command, words = main, shlex.split(line, comments=True)[1:]
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command = command.get_command(click.Context(command), words.pop(0))
    monkeypatch.chdir(tmp_path)
    for flag, value in itertools.pairwise(words):
        if flag in ("--plan", "--resume", "--inputs", "--costs"):  # these must exist
            (tmp_path / value).touch() if "." in value else (tmp_path / value).mkdir(parents=True)
    assert command.make_context(command.name, words).args == []


def test_every_command_is_in_the_manual():
    assert {line.split()[1] for line in LINES} >= set(COMMANDS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_schemas_are_fresh_and_take_our_files_but_not_a_typo():
    assert {path.name: path.read_text() for path in ROOT.glob("schemas/*")} == schemas()
    case, settings = (jsonschema.Draft202012Validator(json.loads(s)) for s in schemas().values())

    def read(path):
        return json.loads(json.dumps(yaml.load(path.read_text(), yaml.CSafeLoader), default=str))

    settings.validate(read(ROOT / "matrix.yaml"))
    for path in CASES.rglob("*.yaml"):
        case.validate(read(path))
    assert not case.is_valid({"title": "t", "steps": ["lod"]})
    assert not case.is_valid({"title": "t", "tolerence": 1})


def test_every_case_is_in_a_profile_and_gives_its_reasons():
    project = load_project(ROOT)
    cases = load_cases([p for profile in project.profiles.values() for p in profile.cases], project)
    assert {case.path for case in cases} >= set(CASES.rglob("*.yaml"))
    assert [e.where for case in cases for e in case.expectations if not e.reason] == []


@pytest.fixture(scope="module")
def published():
    names = ("", "ops", "attributes", "keras", "converted", "targets", "heavy")
    runs = (read_matrix(ROOT / "results" / name) for name in names)
    return functools.reduce(lambda first, other: beside(first, other, ""), runs)


def test_the_manual_counts_the_wrong_answers_as_the_site_does(published):
    page = (ROOT / "docs" / "corpus.md").read_text()
    found = [cause for cause in causes(published) if cause.kind.is_wrong_answer]
    counts = Counter((cause.owner, cause.kind) for cause in found)
    for owner in {cause.owner for cause in found}:
        row = f"| {counts[owner, 'ordinary']} | {counts[owner, 'extreme']} |"
        assert re.search(rf"^\| {owner or 'TensorFlow'}[^|]*{re.escape(row)}$", page, re.M)
    assert f"hold {len(found)} distinct" in page
    readme, ordinary = (ROOT / "README.md").read_text(), sum(c.kind == "ordinary" for c in found)
    assert re.search(rf"\[{len(found)} distinct wrong answers.*, {ordinary} of them on ord", readme)
    assert f"{sum(bool(cause.example) for cause in found)} have an example" in page


def test_the_published_runs_have_no_surprise_and_the_manual_lists_their_wrong_answers(published):
    assert exit_code(published.cells) == 0
    page = (ROOT / "docs" / "corpus.md").read_text()
    shown = set()
    for line in re.findall(r"`(tfmatrix run [^`]*)` \|", page):
        words = shlex.split(line)
        cases = itertools.takewhile(lambda word: not word.startswith("--"), words[2:])
        shown |= {(case, words[words.index("--tf") + 1]) for case in cases}
    wrong = {
        (cell.case, cell.reader)
        for cell in published.cells
        if not cell.asked and any(step.outcome == "mismatch" for step in cell.steps)
    }
    assert {case for case, _ in wrong} == {case for case, _ in wrong & shown}
