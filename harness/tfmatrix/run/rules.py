"""Name the code that decides what a step's outcome is.

A result that other code measured is never reused, since it may have been judged by other rules.
"""

from pathlib import Path

from tfmatrix.envs.backend import WORKER_DIGEST
from tfmatrix.files import digest, file_digest

_THIS_FILE = Path(__file__).resolve()
_PACKAGE = _THIS_FILE.parents[1]
_HOST_FILES = ("run/**/*.py", "steps/**/*.py", "logs.py", "envs/backend.py")
#: Code that keeps an earlier name, because it differs only in what cannot change an outcome.
#: An entry holds for one exact state of the code, so any further edit gives a new name.
_EARLIER_NAMES = {
    "2ab82706f6818bfc": "f98c3c7451cb1d40",  # only the priorities of Dask's tasks differ
}

_files = [file for pattern in _HOST_FILES for file in sorted(_PACKAGE.glob(pattern))]
_name = digest(WORKER_DIGEST, [file_digest(file) for file in _files if file != _THIS_FILE])[:16]
RULES = _EARLIER_NAMES.get(_name, _name)
