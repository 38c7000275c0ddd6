"""Name the code that decides what a step's outcome is.

A result that other code measured is never reused, since it may have been judged by other rules.
"""

from pathlib import Path

from tfmatrix.envs.backend import WORKER_DIGEST
from tfmatrix.files import digest, file_digest

_PACKAGE = Path(__file__).resolve().parents[1]
_HOST_FILES = ("run/**/*.py", "steps/**/*.py", "logs.py", "envs/backend.py")

_files = [file for pattern in _HOST_FILES for file in sorted(_PACKAGE.glob(pattern))]
RULES = digest(WORKER_DIGEST, [file_digest(file) for file in _files])[:16]
