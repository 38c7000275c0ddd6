"""Import IREE's runtime in a fork server, and prove that a new environment works."""

from __future__ import annotations

import subprocess

import iree.runtime as runtime

from .tools import compiler


def start() -> dict[str, str]:
    return {}


def smoke() -> dict[str, str]:
    subprocess.run([compiler(), "--version"], check=True, stdout=subprocess.DEVNULL)
    runtime.Config("local-sync")
    return {}
