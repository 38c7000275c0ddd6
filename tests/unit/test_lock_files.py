"""`requirements:FILE` reads what pip, uv and Poetry write."""

import pytest
from tfmatrix.errors import BadInput
from tfmatrix.formats.requirements import holds, read_listed

UV = """version = 1
requires-python = ">=3.10"
[[package]]
name = "app"
version = "0.1"
source = { editable = "." }
[[package]]
name = "keras"
version = "3.12.4"
resolution-markers = ["python_full_version < '3.11'"]
[[package]]
name = "keras"
version = "3.16.0"
resolution-markers = ["python_full_version >= '3.11'"]
[[package]]
name = "tensorflow"
version = "2.20.0"
source = { registry = "https://user:secret@index.example/simple" }
"""
POETRY = """[[package]]
name = "keras"
version = "3.16.0"
[[package]]
name = "tensorflow"
version = "2.20.0"
[metadata]
python-versions = "^3.10"
"""
PYLOCK = POETRY.replace("[[package]]", "[[packages]]").partition("[metadata]")[0]
PIP = """--index-url https://user:secret@index.example/simple
-e .
keras==3.12.4 ; python_version < "3.11"
keras==3.16.0 ; python_version >= "3.11"  # via tensorflow
tensorflow==2.20.0 \\
    --hash=sha256:00
pywin32==306 ; sys_platform == "win32"
"""
FILES = {"uv.lock": UV, "poetry.lock": POETRY, "pylock.toml": PYLOCK, "requirements.txt": PIP}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_kind_of_file_gives_the_same_pins_and_no_address(tmp_path, name, encoding):
    (tmp_path / name).write_text(FILES[name], encoding, newline="\r\n")
    listed = read_listed(tmp_path / name)
    pins = [f"{one.name}{one.specifier}" for one in listed.requirements if holds(one, "3.11")]
    assert pins == ["keras==3.16.0", "tensorflow==2.20.0"]
    assert "secret" not in repr(listed)
    assert ("3.9.1" in listed.pythons) == (name not in ("uv.lock", "poetry.lock"))


@pytest.mark.parametrize(
    ("name", "text", "cause", "line"),
    [
        ("r.txt", "numpy\ntensorflow = 2.20\n", "not a requirement", ":2"),
        ("r.txt", "-r gone.txt\n", "is missing", ":1"),
        ("r.txt", "a\nb\nkeras @ git+https://example.org/keras\n", "does not come from", ":3"),
        ("uv.lock", "[[package]]\nname = \n", "not valid TOML", ""),
        ("pyproject.toml", "[project]\nname = 'a'\n", "locks no packages", ""),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, name, text, cause, line):
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match=cause) as raised:
        read_listed(tmp_path / name)
    assert raised.value.problems[0].where.endswith(name + line)
