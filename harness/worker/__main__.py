"""Entry points: `serve SUBJECT READ_FD WRITE_FD` and `smoke SUBJECT`."""

from __future__ import annotations

import sys

from . import server, smoke

if sys.argv[1] == "serve":
    server.serve(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
else:
    smoke.main(sys.argv[2])
