"""Tar entries that say nothing of the host's users or umask."""

import tarfile


def neutral(info: tarfile.TarInfo) -> tarfile.TarInfo:
    info.uid = info.gid = 0
    info.uname = info.gname = ""
    info.mode = 0o755 if info.isdir() or info.mode & 0o100 else 0o644
    info.mtime = 0 if info.isdir() else int(info.mtime)
    return info
