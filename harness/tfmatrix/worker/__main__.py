"""Entry points: `serve SUBJECT READ WRITE [SANDBOX]`, `fresh SUBJECT LOG REPORT FILE` and
`smoke SUBJECT`."""

from __future__ import annotations

import sys

from . import messages
from .process import cuda, server, smoke

if sys.argv[1] == "serve":
    cuda.restart_with_pip_cuda()
    server.serve(
        sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), *map(messages.loads, sys.argv[5:])
    )
elif sys.argv[1] == "fresh":
    server.fresh(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), sys.argv[5])
else:
    smoke.main(sys.argv[2])
