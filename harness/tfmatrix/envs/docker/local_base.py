"""Make a base image from this machine's Python and C libraries, with no registry and no root."""

import io
import json
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterable
from pathlib import Path

from tfmatrix.envs.docker.bases import LOCAL
from tfmatrix.envs.docker.engine import Engine, engine_faults
from tfmatrix.envs.docker.layers import add_parents, neutral
from tfmatrix.envs.pythons import Interpreter
from tfmatrix.errors import Fault
from tfmatrix.files import file_digest

CONTENT_LABEL = "tfmatrix.base"
# What a manylinux wheel may expect of a system, less the graphics libraries.
_SYSTEM_LIBRARIES = (
    *("libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libutil.so.1"),
    *("libgcc_s.so.1", "libstdc++.so.6", "libz.so.1", "libresolv.so.2", "libnsl.so.1"),
    *("libcrypt.so.1", "libanl.so.1", "libmvec.so.1", "libexpat.so.1", "libatomic.so.1"),
)
_PROGRAMS = ("sh", "env", "uname", "cat", "ls", "id", "sleep", "true", "echo", "ldconfig")
_UNUSED = re.compile(
    r"(site|dist)-packages|test|idlelib|ensurepip|config-.*|sitecustomize\.py|.*\.opt-\d\.pyc"
)
_PASSWD = "root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n"


def make_base(engine: Engine, python: Interpreter, scratch: Path) -> str:
    """Returns the tag. Leaves an equal image alone, so that those built on it stay valid."""
    layer = scratch / "base.tar"
    with tarfile.open(layer, "w", dereference=True) as archive:
        _fill(archive, python)
    tag, content = LOCAL.format(python=python.minor), file_digest(layer)
    existing = engine.image(tag)
    if existing and CONTENT_LABEL not in existing.labels:
        raise Fault(f"the image {tag} was not made by tfmatrix", "Rename or remove it first.")
    if existing is None or existing.labels[CONTENT_LABEL] != content:
        changes = ["ENV PATH=/usr/local/bin:/usr/bin:/bin", f"LABEL {CONTENT_LABEL}={content}"]
        with engine_faults("import the base image"):
            repository, _, name = tag.partition(":")
            reply = engine.client.api.import_image_from_file(str(layer), repository, name, changes)
        for line in reply.splitlines():
            if "error" in json.loads(line):
                raise Fault(f"Docker could not import the base image: {json.loads(line)['error']}")
    return tag


def _fill(archive: tarfile.TarFile, python: Interpreter) -> None:
    probe = "import os, sys; print(os.path.dirname(os.__file__)); print(sys.base_prefix)"
    standard, prefix = map(Path, _output(python.path, "-I", "-c", probe).splitlines())
    inside = Path("usr/local") / standard.relative_to(prefix)
    search = "/usr/bin:/bin:/usr/sbin:/sbin"
    programs = {name: Path(path) for name in _PROGRAMS if (path := shutil.which(name, path=search))}
    listing = _output(programs["ldconfig"], "-p") if "ldconfig" in programs else ""
    installed = dict(reversed(re.findall(r"(\S+) \(libc6,x86-64.*=> (\S+)", listing)))
    if "libstdc++.so.6" not in installed:
        raise Fault("a local base can be made only on Linux x86-64 with glibc and libstdc++")
    libraries = {name: Path(installed[name]) for name in _SYSTEM_LIBRARIES if name in installed}
    users = [
        *libraries.values(),
        *programs.values(),
        python.path,
        *standard.glob("lib-dynload/*.so"),
    ]
    libraries |= _needed_by(users)

    def entry(info: tarfile.TarInfo) -> tarfile.TarInfo | None:
        if _UNUSED.fullmatch(Path(info.name).name) or info.name.endswith("__pycache__"):
            return None  # bytecode comes and goes, and would make each base a new one
        return neutral(info)

    folder = libraries["libc.so.6"].parent  # where this system's loader looks
    files = {
        "lib64/ld-linux-x86-64.so.2": Path("/lib64/ld-linux-x86-64.so.2"),
        **{f"{folder}/{name}": path for name, path in sorted(libraries.items())},
        **{f"bin/{name}": path for name, path in programs.items() if name != "ldconfig"},
        f"usr/local/bin/python{python.minor}": python.path,
        str(inside): standard,
    }
    add_parents(archive, [*files, "usr/bin/env", "etc/passwd"])
    for name, file in files.items():
        archive.add(file, name, filter=entry)
    for name, target in (
        ("usr/local/bin/python3", f"python{python.minor}"),
        ("usr/local/bin/python", "python3"),
        ("usr/bin/env", "/bin/env"),
    ):
        _add(archive, name, type=tarfile.SYMTYPE, linkname=target)
    _add(archive, "tmp", type=tarfile.DIRTYPE, mode=0o1777)
    _add(archive, "etc/passwd", _PASSWD.encode())


def _needed_by(files: Iterable[Path]) -> dict[str, Path]:
    listing = subprocess.run(["ldd", *files], capture_output=True, text=True, check=False).stdout
    return {
        Path(name).name: Path(path) for name, path in re.findall(r"(\S+) => (/.+) \(0x", listing)
    }


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _add(archive: tarfile.TarFile, name: str, data: bytes = b"", **fields: object) -> None:
    info = tarfile.TarInfo(name)
    info.size = len(data)
    for field, value in fields.items():
        setattr(info, field, value)
    archive.addfile(info, io.BytesIO(data))
