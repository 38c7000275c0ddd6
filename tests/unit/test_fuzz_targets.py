"""`nox -s fuzz` reaches every parser, from seeds that each parser takes."""

import sys
from pathlib import Path

import tfmatrix
from parsers import PARSERS, feed, unguarded
from tfmatrix.formats import guard

PACKAGE = Path(tfmatrix.__file__).parent
HOMES = ("formats/**/*.py", "worker/formats/*.py", "config/*.py", "datasets/*.py")
ELSEWHERE = (
    *("wire", "logs", "model/versions", "envs/index_settings", "envs/settings_files"),
    *("usermodels/given", "usermodels/literals"),
)
#: These lie among the parsers, but have no function that is given a file's content.
OTHERS = (
    *("formats/guard", "formats/savedmodel/rewrite"),
    *("config/case_schema", "config/schemas", "config/starter", "config/writing"),
)


def test_the_seeds_are_sound_and_reach_every_parser(tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "run", unguarded)
    reached, refused = set(), []
    sys.settrace(lambda frame, *_: reached.add(frame.f_code.co_filename))
    try:
        for parser, seeds in PARSERS.items():
            taken = [feed(parser, tmp_path / parser.__name__, seed) for seed in seeds]
            refused += [] if any(taken) else [parser.__name__]
    finally:
        sys.settrace(None)
    wanted = {file for home in HOMES for file in PACKAGE.glob(home) if "def " in file.read_text()}
    wanted |= {file for file in PACKAGE.rglob("*.py") if "read_stored(" in file.read_text()}
    wanted |= {PACKAGE / f"{name}.py" for name in ELSEWHERE}
    wanted -= {PACKAGE / f"{name}.py" for name in OTHERS}
    assert refused == []
    assert wanted - set(map(Path, reached)) == set()
