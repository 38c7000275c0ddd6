"""Markers in a model, its inputs and `--env` reach nothing that is made for sharing."""

import base64
import gzip
import json
import struct

import pytest
from support import export, tfmatrix

WORD, NUMBER, PASSWORD = "Zq7marker", 48271.5, "Xk9password"
CHECK = ("--baseline", "2.15.1", "--tf", "2.22.0", "--env", f"DB_PASSWORD={PASSWORD}")
#: A module that prints the variable, as a careless library would.
CHATTY = "import os\nprint('connecting with', os.environ['DB_PASSWORD'])\n"


def forms(marker):
    """Plain, packed as a float, in hexadecimal, and in base64 at each of its three offsets."""
    plain = [str(marker).encode()]
    if isinstance(marker, float):
        plain = [b"48271", b"48272", *(struct.pack("f", marker + n) for n in (0, 1))]
    long = [text for text in plain if len(text) > 8]
    shifted = (base64.b64encode(b"." * n + text)[4:-4] for text in long for n in range(3))
    return [*plain, *shifted, *(text.hex().encode() for text in long)]


def holding(folder, *markers):
    def content(file):
        return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()

    files = [folder] if folder.is_file() else [f for f in folder.rglob("*") if f.is_file()]
    assert files
    wanted = [form for marker in markers for form in forms(marker)]
    # Digests and byte counts hold any five digits by chance.
    files = [file for file in files if "lock" not in str(file) and "requirements" not in file.name]
    return [file.name for file in files if any(form in content(file) for form in wanted)]


@pytest.fixture(scope="module")
def models(folder):
    made = {
        "secretive": ("secretive", {"word": WORD, "number": NUMBER}),
        "hashes": ("hashes", {"word": WORD}),
    }
    return export(folder / "models", "2.15.1", source="reaching.py", **made)


@pytest.fixture(scope="module")
def checked(folder, models):
    image = [
        [[NUMBER if row == column else row + column] for column in range(4)] for row in range(4)
    ]
    calls = [{"name": [f"{WORD}input{n}"], "image": [image[n:] + image[:n]]} for n in range(2)]
    (folder / "calls.json").write_text(json.dumps([{"inputs": call} for call in calls]))
    (folder / "chatty.py").write_text(CHATTY)
    asked = ("--inputs", "calls.json", "--import", "chatty.py", "--env", "TF_CPP_MIN_LOG_LEVEL=0")
    done = tfmatrix(folder, "check", models / "secretive", *CHECK, *asked)
    assert done.code == 1, done
    return done


def test_a_private_variable_reaches_the_model_and_no_result(checked):
    assert "connecting with $DB_PASSWORD" in checked.log("secretive", "load")
    assert (holding(checked.results, PASSWORD), PASSWORD in checked.out + checked.err) == (
        [],
        False,
    )
    assert " --env DB_PASSWORD --env TF_CPP_MIN_LOG_LEVEL=0 " in checked.cell("secretive")["rerun"]
    assert holding(checked.results, WORD), "the user's own results keep their messages and logs"


def test_a_site_holds_no_marker_unless_it_is_asked_to(checked, tmp_path):
    done = tfmatrix(checked.folder, "report", checked.results, "--out", tmp_path / "site")
    assert (done.code, holding(tmp_path / "site", WORD, NUMBER, PASSWORD)) == (0, [])
    assert "values differ" in (tmp_path / "site" / "summary.md").read_text()
    assert "logs/" not in (tmp_path / "site" / "contents.txt").read_text()
    whole = ("report", checked.results, "--out", tmp_path / "whole")
    assert "in logs/" in tfmatrix(checked.folder, *whole, "--include-data").out
    assert holding(tmp_path / "whole", WORD)
    assert not holding(tmp_path / "whole", PASSWORD)
    assert tfmatrix(checked.folder, *whole).code == 2  # its logs would stay in the folder


def test_a_reproducer_holds_no_marker_unless_it_is_asked_to(checked, tmp_path):
    done = tfmatrix(
        checked.folder, "repro", "secretive", "--out", tmp_path / "a", DB_PASSWORD=PASSWORD
    )
    assert (done.code, "--include-data" in done.out) == (0, True), done
    assert holding(tmp_path / "a", WORD, NUMBER, PASSWORD) == []
    asked = ("repro", "secretive", "--out", tmp_path / "b", "--include-data")
    done = tfmatrix(checked.folder, *asked, DB_PASSWORD=PASSWORD)
    assert (done.code, "weights, vocabulary and assets" in done.out) == (0, True), done
    assert holding(tmp_path / "b", WORD)
    assert not holding(tmp_path / "b", PASSWORD)
    assert "with DB_PASSWORD set" in (tmp_path / "b" / "README.md").read_text()


def test_an_accepted_case_stays_private_when_it_is_run_and_published(checked):
    folder = checked.folder
    assert tfmatrix(folder, "accept", checked.results, DB_PASSWORD=PASSWORD).code == 0
    assert holding(folder / "cases", PASSWORD) == []
    (case,) = (folder / "cases").iterdir()
    case.write_text(case.read_text().replace("imports: [../chatty.py]", "imports: []"))
    ran = tfmatrix(folder, "run", "cases", "--tf", "2.22.0", "--steps", "load")
    assert (ran.code, "results/run/matrix.json" in ran.out) == (0, True), ran
    assert tfmatrix(folder, "report", "results/run", "--out", "site").code == 0
    changes = tfmatrix(folder, "diff", "results/run", checked.results, "--markdown")
    (folder / "site" / "changes.md").write_text(changes.out)
    assert holding(folder / "site", WORD, NUMBER, PASSWORD) == []


def test_explain_makes_up_strings_in_inputs_variables_constants_and_attributes(models, tmp_path):
    (tmp_path / "rows.csv").write_text(f"name\n{WORD} one\n{WORD} two\n")
    asked = ("--tf", "2.15.1", "--step", "jit_compile", "--inputs", "rows.csv", *CHECK[-2:])
    done = tfmatrix(tmp_path, "explain", models / "hashes", *asked, "--out", "cut", "--json")
    assert (done.code, (tmp_path / "cut" / "bug" / "repro.py").exists()) == (0, True), done
    assert holding(tmp_path / "cut", WORD, PASSWORD) == []
    assert "Nothing else of your model" in (tmp_path / "cut" / "bug" / "README.md").read_text()


@pytest.mark.long
def test_explain_makes_up_numbers(checked, tmp_path):
    asked = ("explain", "secretive", checked.results, "--out", tmp_path, "--json")
    done = tfmatrix(checked.folder, *asked, DB_PASSWORD=PASSWORD)
    assert json.loads(done.out)["ops"] == ["ResizeBilinear"], done
    assert (tmp_path / "bug" / "repro.py").exists()
    assert holding(tmp_path, WORD, NUMBER, PASSWORD) == []
