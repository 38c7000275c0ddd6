"""Decide which paths a confined job may open."""

from __future__ import annotations

import contextlib
import glob
import os
import re
import sys
from typing import Iterable, Iterator, NamedTuple

from ..protocol import Sandbox, Start

# Not all of /usr, /etc or /opt, since applications and their secrets live there too. All of /proc,
# since TensorFlow aborts in a subprocess that cannot read its own command line. Landlock still
# guards other processes' variables, memory and open files there.
_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib* /usr/include /usr/share
    /usr/local/bin /usr/local/lib* /usr/local/share /nix/store /gnu/store
    /etc/ld.so.* /etc/localtime /etc/os-release /etc/*-release /etc/debian_version /etc/python3*
    /etc/mime.types /etc/*/mime.types /etc/*/conf/mime.types /etc/fonts /etc/nsswitch.conf
    /etc/hosts /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/pki/tls/certs
    /etc/pki/tls/openssl.cnf /etc/crypto-policies
    /etc/vulkan /etc/xdg/vulkan /usr/local/etc/vulkan /etc/glvnd /etc/drirc /etc/OpenCL
    /proc /sys/bus /sys/class /sys/dev /sys/devices /sys/fs/cgroup /sys/kernel/mm /sys/module
"""
_DEVICES = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/dri/renderD*"
_NETWORK = "/etc/resolv.conf /etc/host.conf /etc/gai.conf /etc/services /etc/protocols"
_GPU = "/usr/local/cuda* /usr/local/nvidia /opt/cuda /etc/nvidia"
_GPU_DEVICES = "/dev/nvidia* /dev/dxg"
#: What a Python keeps below its prefix. The prefix itself may be a home folder, or /usr.
_OF_A_PYTHON = ("bin", "lib", "lib64", "ssl", "pyvenv.cfg")
_SHARED_MEMORY = "/dev/shm"
#: The system's libraries look here in passing, and do as well without: for users, logs and devices.
_PROBED = re.compile(
    r"/(sys|dev(?!/shm)|run/(systemd|udev|nscd|resolvconf)|var/lib/sss|usr/local/cuda)\b"
    r"|/etc/((ssl|pki|selinux|authselect)/|[^/.]+(\.conf|\.alias)?$)"
)


class Policy(NamedTuple):
    """What a job may do. Each path stands for all that is below it, and has no link in it."""

    #: The folders whose names it may see.
    listed: tuple[str, ...]
    read: tuple[str, ...]
    written: tuple[str, ...]
    #: The folders in which it may write, but whose names it may not see.
    unlisted: tuple[str, ...]
    network: bool
    #: The monitor sees every file that is opened, and not only the folders.
    watch_files: bool = False

    def for_job(self, job: Start) -> Policy:
        """Add the job's own folder. A shared process gets the one that all its jobs' are in."""
        own = os.path.dirname(os.path.realpath(job.output))
        # Python's multiprocessing keeps its locks in shared memory. No model file needs them.
        own_code = "case" in job.inputs or any(name.endswith(".py") for name in job.imports)
        locks = own_code or job.device.replicas > 1 or job.device.gpu
        return self._replace(
            written=(*self.written, os.path.dirname(own) if job.shared else own),
            unlisted=(_SHARED_MEMORY,) if locks else (),
            # A layer or a dataset may swallow the refusal of its file, and continue without it.
            watch_files=bool(job.folder),
        )

    def withholds(self, path: str) -> bool:
        """Whether a path that exists is closed to the job, and could matter to its model."""
        opened = (*self.listed, *self.read, *self.written, *self.unlisted)
        return path.startswith("/") and not (is_below(path, opened) or _PROBED.match(path))


def is_below(path: str, roots: Iterable[str]) -> bool:
    return f"{path}/".startswith(tuple(f"{root.rstrip('/')}/" for root in roots))


def server_policy(sandbox: Sandbox) -> Policy:
    """What all of a server's jobs may do. Their inputs lie beside our code, on the module path."""
    read = _found(_SYSTEM, _NETWORK if sandbox.network else "", _GPU if sandbox.gpu else "")
    read += [os.path.join(p, name) for p in (sys.prefix, sys.base_prefix) for name in _OF_A_PYTHON]
    read += [path for path in (*sys.path, *_library_folders()) if os.path.isabs(path)]
    written = [*_found(_DEVICES, _GPU_DEVICES if sandbox.gpu else ""), *sandbox.paths]
    listed = ["/dev" if sandbox.gpu else "/dev/dri"]
    return Policy(_real(listed), _real(read), _real(written), (), sandbox.network)


def _found(*patterns: str) -> list[str]:
    return [path for text in patterns for pattern in text.split() for path in glob.glob(pattern)]


def _real(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({os.path.realpath(path) for path in paths if os.path.exists(path)}))


def _library_folders() -> Iterator[str]:
    yield from os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    for name in _found("/etc/ld.so.conf /etc/ld.so.conf.d/*.conf"):
        with contextlib.suppress(OSError), open(name, errors="replace") as lines:
            yield from map(str.strip, lines)
