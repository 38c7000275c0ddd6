"""Hand the user's index settings to uv, and none of its other settings."""

import contextlib
import fcntl
import json
import os
import ssl
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import certifi

from tfmatrix.envs.index_settings import IndexSettings

# uv's other variables could change what is resolved, and a lock must not depend on who made it.
_DROPPED = ("UV_", "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX")
_KEPT = (
    "PYTHON_KEYRING_",
    "UV_HTTP_",
    "UV_INDEX_STRATEGY",
    "UV_OFFLINE",
    "UV_PYTHON_DOWNLOADS",
    "UV_PYTHON_INSTALL_",
    "UV_CONCURRENT_",
)
#: The shell that starts uv uses the descriptors below this one.
_FIRST_FREE_DESCRIPTOR = 4


@contextlib.contextmanager
def config_pipe(settings: IndexSettings) -> Iterator[int]:
    """A descriptor to read a `uv.toml` from, so that no disk or command line has an address."""
    reader, writer = os.pipe()
    with open(writer, "wb") as file:
        file.write(os.fsencode(_config(settings)))
    descriptor = fcntl.fcntl(reader, fcntl.F_DUPFD_CLOEXEC, _FIRST_FREE_DESCRIPTOR)
    os.close(reader)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def uv_variables(settings: IndexSettings, downloads: Path, scratch: Path) -> dict[str, str]:
    """uv's environment. It may name files in `scratch`."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_DROPPED) or name.startswith(_KEPT)
    }
    if settings.proxy:
        variables = {n: v for n, v in variables.items() if not n.upper().endswith("_PROXY")}
        variables |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), settings.proxy)
    if settings.certs:
        variables["SSL_CERT_DIR"] = _certificate_folders(settings.certs, scratch)
    return variables | {
        "UV_CACHE_DIR": str(downloads),
        "UV_SYSTEM_CERTS": "1",
        # Old wrapt has no wheels. As pure Python it is the same for every back end and host.
        "WRAPT_INSTALL_EXTENSIONS": "false",
    }


def _config(settings: IndexSettings) -> str:
    def table(values: Mapping[str, object]) -> str:
        # JSON's strings, booleans and lists are valid TOML.
        return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items())

    top = {
        "no-index": settings.no_index,
        "find-links": [source.url for source in settings.find_links],
        "index-strategy": "unsafe-best-match" if settings.best_match else "first-index",
        "keyring-provider": "subprocess" if settings.keyring else "disabled",
        "allow-insecure-host": settings.trusted_hosts,
    }
    indexes = [
        {
            "url": source.url,
            "format": "flat" if source.flat else "simple",
            "authenticate": source.authenticate,
            "default": source is settings.main,
        }
        for source in (*settings.extras, settings.main)
    ]
    return "[[index]]\n".join([table(top), *map(table, indexes)])


def _certificate_folders(certs: Sequence[Path], scratch: Path) -> str:
    """pip adds the user's authorities to the usual ones, but uv trusts only those it is given."""
    system = ssl.get_default_verify_paths()
    folders = os.environ.get("SSL_CERT_DIR") or system.capath or ""
    usual = (certifi.where(), system.cafile, *folders.split(os.pathsep))
    paths = dict.fromkeys((*certs, *(Path(path).absolute() for path in usual if path)))
    for number, file in enumerate(filter(os.path.isfile, paths)):
        (scratch / f"{number}.pem").symlink_to(file)
    return os.pathsep.join(map(str, (scratch, *filter(os.path.isdir, paths))))
