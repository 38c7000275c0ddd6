"""`PARSER SECONDS FOLDER`: fuzz one parser, or with no arguments list them. See `nox -s fuzz`."""

import resource
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tfmatrix"]):
    from mutating import mutator
    from parsers import MESSAGES, NATIVE, PARSERS, feed, unguarded
    from tfmatrix.formats import guard

BY_NAME = {parser.__name__: parser for parser in PARSERS}
CAP_MB, CAP_SECONDS = 2000, 10


def main(name, seconds, kept):
    parser, corpus = BY_NAME[name], Path(kept, name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(PARSERS[parser]):
        (corpus / f"seed-{number}").write_bytes(seed)
    folder = Path(tempfile.mkdtemp(dir=kept))
    if parser not in NATIVE:  # the fuzzer sees no coverage in a child process
        guard.run = unguarded
    resource.setrlimit(resource.RLIMIT_AS, (CAP_MB << 20, CAP_MB << 20))
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={corpus}-", f"-timeout={CAP_SECONDS}"]
    more = {"custom_mutator": mutator(MESSAGES[parser])} if parser in MESSAGES else {}
    atheris.Setup([name, *flags, str(corpus)], lambda data: feed(parser, folder, data), **more)
    atheris.Fuzz()


if sys.argv[1:]:
    main(*sys.argv[1:])
else:
    print(*BY_NAME)
