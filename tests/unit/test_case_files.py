import codecs
from dataclasses import replace

import pytest
import yaml
from packaging.version import Version
from support import CALL, CASES, load, tfmatrix, triple, write_case
from tfmatrix.errors import BadInput
from tfmatrix.report.examples import script

EXPECT = "expect:\n  - step: load\n    outcome: error\n    reason: r\n"


@pytest.mark.parametrize(
    ("rest", "line", "words"),
    [
        ("tolerence: 1e-3\n", 3, "unknown key 'tolerence'\n  Did you mean 'tolerance'?"),
        ("steps: [save,\n  resav]\n", 4, "Did you mean 'resave'?"),
        ("steps: [load, load]\n", 3, "listed twice"),
        ("steps: [{step: save, readers: 2.9}]\n", 3, "takes no 'readers'"),
        (
            "steps:\n- {step: resave, readers: 2.9}\n- {step: iree, from: resave}\n",
            4,
            "no 'readers'",
        ),
        ("repeats: many\n", 3, "'repeats' should be a valid integer"),
        ("memory: 8\n", 3, "is not a size"),
        ("title: again\n", 3, "duplicate key 'title'"),
        ("calls:\n\t- inputs: {}\n", 4, "a tab is used to indent"),
        ("format: 2\n", 3, "Upgrade tfmatrix"),
        ("calls:\n  - inputs:\n      x: [[1], [2, 3]]\n", 5, "rows differ in length"),
        ("calls:\n  - inputs: {x: {generate: unifrom}}\n", 4, "Did you mean 'uniform'?"),
        ("calls:\n  - input: {x: 1}\n", 4, "Did you mean 'inputs'?"),
        (EXPECT + "    tf: latest\n", 7, "moves with every release"),
        (EXPECT + "    device: cpus\n", 7, "Did you mean 'cpu'?"),
        (EXPECT + "    phase: export\n", 7, "unknown phase of load"),
        (EXPECT + "    variant: {n: 1}\n", 7, "unknown variant key 'n'"),
        (EXPECT + "    only: [{n: 1}]\n", 7, "unknown variant key 'n'"),
        (EXPECT + "    tf: 2.9\n    only: [{tf: 2.8}]\n", 8, "for the whole expectation too"),
        ("sweeps:\n  - {a: 1}\n  - {b: 1}\n", 5, "values for the same keys: a"),
        ("sweeps:\n  - {a: 1}\n  - {a: []}\n", 5, "values for the same keys: a"),
        ("sweeps: [{a: [1, 2]}, {a: 2}]\n", 3, "the variant [a=2] is listed twice"),
        ("sweep: {a: 1}\nsweeps: {a: 2}\n", 4, "under 'sweep' too"),
        ("calls: [returned, {inputs: {x: 1}}]\n", 3, "stands for all the calls"),
        ("calls: returned\nsaves: h5\n", 3, "only a function that writes a SavedModel"),
        ("steps: [save]\n" + EXPECT, 5, "does not run the step 'load'"),
        (EXPECT.replace("error", "broken"), 5, "unknown failure 'broken'"),
        ("iree: {toolchain: 2023-03}\n", 3, "unknown toolchain"),
        ("requires: {packages: ['a @ https://example.test/a.whl']}\n", 3, "from the index"),
        ("files: [../secret]\n", 3, "outside the case's folder"),
        ("saved_model: x\n", 3, "either 'model' or 'saved_model'"),
        ("params: &a {b: *a}\n", 3, "nested more than"),
        ("params: {a: " + "[" * 99 + "]" * 99 + "}\n", 3, "nested more than"),
        ("sweep: {" + ", ".join(f"p{i}: [1, 2, 3, 4]" for i in range(20)) + "}\n", 3, "the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_file_line_and_cause(tmp_path, rest, line, words):
    with pytest.raises(BadInput) as caught:
        load(write_case(tmp_path, "a", rest))
    assert f"a.yaml:{line}: " in str(caught.value)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("code", "rest", "words"),
    [
        ("def export(path:\n", "", "a.py:1: not valid Python"),
        ("def exprot(path): pass\n", "", "no function 'export'\n  Did you mean 'exprot'?"),
        ("def export(path, units): pass\n", "", "needs the parameter 'units'"),
        ("def export(path, units=1): pass\n", "sweep: {unit: [1]}\n", "Did you mean 'units'?"),
    ],
)
def test_the_python_is_checked_without_running_it(tmp_path, code, rest, words):
    with pytest.raises(BadInput) as caught:
        load(write_case(tmp_path, "a", rest, code))
    assert words in str(caught.value)


def test_a_typo_stops_a_run_before_the_cache_is_even_made(tmp_path):
    write_case(tmp_path, "a", "tolerence: 1\nstep: [save]\n")
    write_case(tmp_path, "b", "repeats: 0\n")
    done = tfmatrix(tmp_path, "run", ".", TFMATRIX_CACHE=tmp_path / "cache")
    assert done.code == 2
    assert [line[:9] for line in done.err.splitlines() if line[0] != " "] == [
        "a.yaml:3:",
        "a.yaml:4:",
        "b.yaml:3:",
    ]
    assert not (tmp_path / "cache").exists()


def test_scalars_mean_what_was_typed(tmp_path):
    rest = """\
        tolerance: 1e-4
        steps: Load
        calls: {inputs: {on: 1, no: 2, y: 3}}
        params: {flag: no, rate: 1e-2, name: "007"}
        expect: {step: LOAD, tf: 2.10, outcome: error, message: 404}
    """
    case = load(write_case(tmp_path, "a", rest))
    (variant,), (expectation,) = case.variants, case.expectations
    assert (variant.tolerance, list(case.steps)) == (1e-4, ["save", "load"])
    assert variant.calls[0].inputs == {"on": 1, "no": 2, "y": 3}
    assert variant.params == {"flag": False, "rate": 0.01, "name": "007"}
    assert Version("2.10.1") in expectation.tf
    assert Version("2.1.0") not in expectation.tf
    assert expectation.messages == ("404",)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
    ],
)
def test_encodings_read_alike(tmp_path, encode):
    path = write_case(tmp_path / "modèles à moi", "a", "links: [café]\n" + CALL + EXPECT)
    plain = load(path)
    path.write_bytes(encode(path.read_text()))
    assert load(path) == plain


def test_merge_keys(tmp_path):
    rest = """\
        expect:
          - &known {step: load, outcome: error, tf: 2.7, reason: r}
          - {<<: *known, tf: 2.9}
    """
    first, second = load(write_case(tmp_path, "a", rest)).expectations
    assert str(second.tf) == "2.9"
    assert replace(second, tf=first.tf, where=first.where) == first


def test_rows_sweeps_and_toolchains_multiply(tmp_path):
    rest = """\
        params: {fixed: 1}
        rows: {small: {params: {size: 2}}, large: {params: {size: 9}, tolerance: 0.5}}
        sweep: {shape: [[1], [2, 3]]}
        iree: {toolchain: [2023-02, 3.14]}
        expect: [{step: iree, outcome: error, variant: {shape: [2, 3], toolchain: 3.14}}]
    """
    case = load(write_case(tmp_path, "a", rest))
    last = case.variants[-1]
    assert len(case.variants) == 8
    assert last.labels == {"row": "large", "shape": [2, 3], "toolchain": "3.14"}
    assert last.params == {"fixed": 1, "size": 9, "shape": [2, 3]}
    assert (last.tolerance, last.options["iree"].toolchain) == (0.5, "3.14")
    assert case.expectations[0].variant == {"shape": ("[2,3]",), "toolchain": ("3.14",)}


def test_a_case_has_the_files_that_it_names_and_no_others(tmp_path):
    code = "import helper\n" + triple('open("data/words.txt"); open("../.env"); open("link")')
    path = write_case(tmp_path / "cases" / "text", "a", "params: {table: table.csv}\n", code)
    for name in ("helper.py", "text/data/words.txt", "text/table.csv", "text/other.py", ".env"):
        (tmp_path / "cases" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "cases" / name).write_text("")
    (tmp_path / "secret").write_text("")
    (path.parent / "link").symlink_to(tmp_path / "secret")
    case = load(path)
    assert case.id == "text/a"
    assert [str(file.relative_to(case.model.root)) for file in case.model.files] == [
        "helper.py",
        "text/a.py",
        "text/data/words.txt",
        "text/table.csv",
    ]


def test_duplicate_ids_exit_2(tmp_path):
    write_case(tmp_path / "one", "a")
    write_case(tmp_path / "two", "a")
    done = tfmatrix(tmp_path, "validate", "one", "two")
    assert done.code == 2
    assert "duplicate case id 'a'" in done.err


def test_our_own_cases_are_valid():
    done = tfmatrix(CASES, "validate")
    files = [*CASES.rglob("*.yaml"), *CASES.parent.glob("results/archive/**/*.yaml")]
    assert (done.code, done.out) == (0, f"{len(files)} cases are valid.\n")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("profile: {}\n", "matrix.yaml:1: unknown key 'profile'\n  Did you mean 'profiles'?"),
        ("profiles:\n  a:\n    tf: 2.x\n", "matrix.yaml:3: '2.x' is not a release"),
        ("profiles:\n  a: {tf: 2.9, devices: [tpu]}\n", "matrix.yaml:2: unknown device 'tpu'"),
        ("default_profile: quik\n", "Did you mean 'quick'?"),
    ],
)
def test_mistakes_in_the_settings(tmp_path, settings, words):
    (tmp_path / "matrix.yaml").write_text(settings)
    done = tfmatrix(tmp_path, "validate")
    assert done.code == 2
    assert words in done.err


def test_the_corpus_gives_each_mismatch_a_kind_and_a_cause_and_each_cause_one_example():
    cases = [load(path) for path in CASES.rglob("*.yaml")]
    wrong = [e for case in cases for e in case.expectations if e.outcome == "mismatch"]
    assert [e.where for e in wrong if not (e.kind and e.cause)] == []
    examples = {(e.cause, e.example) for e in wrong if e.example}
    assert len(examples) == len({cause for cause, _ in examples})
    counted = {e.cause for e in wrong if e.kind.is_wrong_answer}
    assert counted - {cause for cause, _ in examples} == set()
    assert all(compile(script(one), cause, "exec") and one.prints != "?" for cause, one in examples)


def test_no_other_cases_code_lies_beside_the_op_rows_whose_digests_it_would_change():
    models = [load(path).model for path in (CASES / "ops").glob("*.yaml")]
    unused = {f.name for one in models for f in one.files} - {
        f.name for one in models for f in one.named
    }
    assert unused == {"registries.py", "left_out.txt"}  # these generate the rows


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"inputs": "np.ones(2)"}, "x=ARRAY"),
        ({"code": "x +"}, "expression"),
        ({"tf": "2.22"}, "one whole release"),
        ({"cause": None}, "needs a 'cause'"),
        ({"kind": "wrong"}, "unknown kind"),
        ({"script": "got = 1"}, "either 'inputs' and 'code', or a 'script'"),
        ({"script": "got ="}, "valid Python"),
        ({"step": "resave"}, "give a 'script'"),
    ],
)
def test_a_bad_example_is_refused_with_its_line(tmp_path, change, words):
    example = {"inputs": "x=1", "code": "x", "right": "1", "prints": "2", "tf": "2.22.1"}
    entry = {"step": "load", "outcome": "mismatch", "cause": "a", "kind": "ordinary"}
    for key, value in change.items():
        (entry if key in entry else example)[key] = value
    entry = {key: value for key, value in entry.items() if value} | {"example": example}
    with pytest.raises(BadInput) as raised:
        load(write_case(tmp_path, "a", yaml.safe_dump({"expect": entry})))
    (problem,) = raised.value.problems
    assert words in problem.cause
    assert "a.yaml:" in problem.where
