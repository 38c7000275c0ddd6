"""What is arranged for a GPU before TensorFlow starts."""

import os
import subprocess
import venv

import pytest
from tfmatrix.envs import backend
from tfmatrix.envs.gpus import find_gpus
from tfmatrix.worker.process.cuda import PIP_CUDA

DRIVER = """\
#!/bin/sh
[ "$1" = -L ] || exec printf '0, GPU-aaa\\n1, GPU-bbb\\n'
printf 'GPU 0: H100 (UUID: GPU-aaa)\\n  MIG 1g.10gb Device 0: (UUID: MIG-ccc)\\n'
"""


@pytest.mark.parametrize(
    ("visible", "found"),
    [("1", ["GPU-bbb"]), ("GPU-a", ["GPU-aaa"]), ("MIG-ccc", ["MIG-ccc"]), ("MIG-x", []), ("", [])],
)
def test_visible_gpus(tmp_path, monkeypatch, visible, found):
    (tmp_path / "nvidia-smi").write_text(DRIVER)
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert find_gpus() == found


def test_a_server_starts_again_with_the_cuda_that_pip_installed(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    for name in ("cudnn/lib", "cuda_nvcc/bin", "cuda_nvcc/nvvm"):
        (site / "nvidia" / name).mkdir(parents=True)
    backend.write_worker(inbox := tmp_path / "in")
    for name in ("server", "smoke"):
        code = "import os\nserve = lambda *_: print(*map('='.join, os.environ.items()), sep='\\n')"
        (inbox / backend.WORKER_PACKAGE / "process" / f"{name}.py").write_text(code)
    printed = subprocess.check_output(
        [tmp_path / "env/bin/python", "-m", backend.WORKER_PACKAGE, "serve", "any", "0", "1"],
        cwd=inbox,
        env={PIP_CUDA: "1", "PATH": "/bin", "LD_LIBRARY_PATH": "/mine"},
        text=True,
    )
    assert {
        f"LD_LIBRARY_PATH={site}/nvidia/cudnn/lib:/mine",
        f"PATH={site}/nvidia/cuda_nvcc/bin:/bin",
        f'XLA_FLAGS=--xla_gpu_cuda_data_dir="{site}/nvidia/cuda_nvcc"',
    } <= set(printed.splitlines())
