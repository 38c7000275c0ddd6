"""Show TensorFlow the CUDA libraries that pip installed, which some releases do not look for."""

from __future__ import annotations

import glob
import os
import sys
import sysconfig
from typing import Mapping

#: The host sets this for a GPU environment that it has built.
PIP_CUDA = "TFMATRIX_PIP_CUDA"
_DATA_FLAG = "--xla_gpu_cuda_data_dir"


def with_pip_cuda(variables: Mapping[str, str], site: str) -> dict[str, str]:
    """The lock's libraries come first, since those of the machine may be of another CUDA."""
    found = {name: value for name, value in variables.items() if name != PIP_CUDA}
    root = glob.escape(os.path.join(site, "nvidia"))
    for name, folder in (("LD_LIBRARY_PATH", "lib"), ("PATH", "bin")):
        folders = sorted(glob.glob(os.path.join(root, "*", folder)))
        if folders:
            found[name] = os.pathsep.join(filter(None, [*folders, found.get(name)]))
    flags = found.get("XLA_FLAGS", "")
    for nvvm in glob.glob(os.path.join(root, "*", "nvvm")):  # it holds libdevice
        if _DATA_FLAG not in flags:
            found["XLA_FLAGS"] = f'{flags} {_DATA_FLAG}="{os.path.dirname(nvvm)}"'.strip()
    return found


def restart_with_pip_cuda() -> None:
    """The dynamic loader reads its search path only when a process starts."""
    if PIP_CUDA in os.environ:
        variables = with_pip_cuda(os.environ, sysconfig.get_paths()["platlib"])
        command = [sys.executable, "-m", __name__.partition(".")[0], *sys.argv[1:]]
        os.execve(sys.executable, command, variables)
