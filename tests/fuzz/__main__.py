"""`PARSER SECONDS FOLDER`: fuzz one parser, or with no arguments list them. See `nox -s fuzz`."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tfmatrix"]):
    from parsers import PARSERS, feed

BY_NAME = {parser.__name__: parser for parser in PARSERS}


def main(name, seconds, kept):
    parser, corpus = BY_NAME[name], Path(kept, name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(PARSERS[parser]):
        (corpus / f"seed-{number}").write_bytes(seed)
    folder = Path(tempfile.mkdtemp(dir=kept))
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={corpus}-", "-timeout=20"]
    atheris.Setup([name, *flags, str(corpus)], lambda data: feed(parser, folder, data))
    atheris.Fuzz()


if sys.argv[1:]:
    main(*sys.argv[1:])
else:
    print(*BY_NAME)
