"""Each way in which Docker can be missing is one message, with its remedy, and exit 3."""

import hashlib
import io
import json
import os
import socket
import subprocess
import sys
import tarfile
import tempfile

import docker
import pytest
import requests
from support import measure, release, write_case
from tfmatrix.envs.docker import emulation
from tfmatrix.envs.docker.bases import Bases
from tfmatrix.envs.docker.engine import Engine, engine_faults
from tfmatrix.errors import Fault
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import DockerSettings
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.model.versions import parse_set


def run(folder, **more):
    write_case(folder, "a")
    write_case(folder, "b")
    return measure(folder, ".", "--tf", "2.15.1", "--backend", "docker", **more)


def test_no_engine_never_falls_back(tmp_path):
    done = run(tmp_path, DOCKER_HOST=f"unix://{tmp_path}/none.sock")
    assert done.code == 3
    assert done.err == (
        "no Docker engine answers\n"
        "  Start Docker or point DOCKER_HOST at it, or use --backend venv.\n"
    )


def test_no_permission_on_the_socket():
    # Root may open any socket, so become somebody else once everything is imported.
    code = (
        "import os, encodings.idna, netrc\nfrom tfmatrix.envs.docker.engine import Engine\n"
        "os.environ['HOME'] = '/'\nos.getuid() or os.setuid(65534)\n"
        "try: Engine()\nexcept Exception as fault: print(fault.exit, fault)"
    )
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as closed:
        os.chmod(folder, 0o755)
        closed.bind(f"{folder}/docker.sock")
        os.chmod(f"{folder}/docker.sock", 0)
        variables = {**os.environ, "DOCKER_HOST": f"unix://{folder}/docker.sock"}
        printed = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert printed.startswith("3 no permission to use the Docker engine's socket\n  Add yourself")


def test_no_base_image(engine, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        base = f"127.0.0.1:{unused.getsockname()[1]}/python:{{python}}"
        done = run(tmp_path, TFMATRIX_DOCKER_BASE=base)
    assert done.code == 3
    assert " ".join(done.out.split()).count("`tfmatrix envs base 3.11`") == 1


def test_a_full_engine_disk():
    reply = requests.Response()
    reply.status_code = 500
    error = docker.errors.APIError("", reply, "write /var/lib/docker/x: no space left on device")
    with pytest.raises(Fault, match=r"disk is full\n.*envs prune"), engine_faults("build"):
        raise error


def test_cuda_libraries_move_from_their_image_onto_the_python_base(engine):
    """With a stand-in for NVIDIA's image, which only a registry has."""
    files = [
        "/usr/local/cuda-11/targets/x86_64-linux/lib/libcudart.so.11",
        "/usr/lib/x86_64-linux-gnu/libcudnn.so.8",
    ]
    make = (
        "import ctypes, os, shutil; ctypes.CDLL('libz.so.1'); "
        "z = [w for w in open('/proc/self/maps').read().split() if 'libz.so' in w][0]; "
        f"[(os.makedirs(os.path.dirname(f), 0o755, True), shutil.copy(z, f)) for f in {files}]; "
        "os.symlink('cuda-11', '/usr/local/cuda')"
    )
    recipe = f'FROM tfmatrix-base:3.8\nRUN ["python3", "-c", "{make}"]\n'
    cuda, _ = engine.images.build(
        fileobj=io.BytesIO(recipe.encode()), network_mode="none", forcerm=True
    )
    settings = DockerSettings("tfmatrix-base:{python}", ((parse_set(["2.5..2.11"]), cuda.id),))
    bases = Bases(Engine(), settings, Progress())
    base, spec = bases.for_python("3.8"), TensorFlowSpec(release("2.10.0"), gpu=True)
    names = [os.path.basename(file) for file in files]
    code = f"import ctypes; print([bool(ctypes.CDLL(name)) for name in {names}])"
    try:
        with bases.with_cuda(base, spec) as image:
            container = engine.containers.run(
                image, ["python3", "-c", code], detach=True, network_mode="none"
            )
            container.wait()
            printed, built = container.logs(), container.commit()
            container.remove()
        engine.images.remove(built.id, noprune=True)
        bases.remove_unused_cuda()
    finally:
        engine.images.remove(cuda.id)
    assert printed == b"[True, True]\n"
    assert engine.images.list(all=True, filters={"label": "tfmatrix.environment=cuda"}) == []
    assert bases.cuda_image(TensorFlowSpec(release("2.15.1"), gpu=True)) is None


def test_an_engine_that_emulates_is_asked_for_avx(engine, monkeypatch):
    """This processor has AVX, so its lack is played by a reserved bit, which is always clear."""
    ours, base = Engine(), "tfmatrix-base:3.11"
    ours.info["Architecture"] = "aarch64"
    emulation.require_avx(ours, base)
    monkeypatch.setattr(emulation, "AVX_BIT", 16)
    with pytest.raises(Fault, match="turn Rosetta off"):
        emulation.require_avx(ours, base)


def empty_arm_image(tag):
    """As `docker save` writes it. The classic builder gives every image the engine's processor."""
    layer = bytes(1024)
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}
    config = {"architecture": "arm64", "os": "linux", "config": {}, "rootfs": rootfs}
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}]
    files = {
        "layer.tar": layer,
        "config.json": json.dumps(config).encode(),
        "manifest.json": json.dumps(manifest).encode(),
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def test_a_local_base_for_another_processor_is_refused(engine):
    tag = "tfmatrix-base:0.1"
    engine.images.load(empty_arm_image(tag))
    try:
        with pytest.raises(Fault, match=r"tfmatrix-base:0\.1 is not for x86-64"):
            Bases(Engine(), DockerSettings("tfmatrix-base:{python}", ()), Progress()).for_python(
                "0.1"
            )
    finally:
        engine.images.remove(tag)
