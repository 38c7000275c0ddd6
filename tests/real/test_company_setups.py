"""Listing, locking and installing from local indexes, `find-links`, and behind a keyring."""

import os
from datetime import date

import pytest
from packages import add_wheel, authority, environments_with, served, simple_index
from support import tfmatrix, write_case
from tfmatrix.errors import BadInput, Fault
from tfmatrix.model.release import TENSORFLOW, ToolSpec

OURS = ToolSpec("ours", ("ours",), "3.11", date(2026, 1, 1), TENSORFLOW)
PASSWORD = "s3/c@ret"


@pytest.fixture(autouse=True)
def public(tmp_path, monkeypatch):
    """Clears this machine's settings. An empty index on loopback stands for the public one."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "SSL_CERT_")) or name.endswith("_CA_BUNDLE"):
            monkeypatch.delenv(name)
    (tmp_path / "project" / "below").mkdir(parents=True)
    (tmp_path / "public").mkdir()
    monkeypatch.chdir(tmp_path / "project" / "below")
    for name in ("XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "NETRC"):
        monkeypatch.setenv(name, str(tmp_path / "nothing"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    with served(tmp_path / "public") as server:
        # As the user's uv.toml, it comes after the variables and the project's file.
        (tmp_path / "nothing" / "uv").mkdir(parents=True)
        (tmp_path / "nothing" / "uv" / "uv.toml").write_text(f'index-url = "{server.url}"\n')
        yield server


@pytest.fixture
def project(tmp_path):
    """Has a folder of wheels, and a simple index of them."""
    folder = tmp_path / "project"
    add_wheel(folder / "wheels", "ours", "1.0")
    add_wheel(folder / "wheels", "ours_too", "2.0")
    simple_index(folder / "wheels", folder / "simple")
    return folder


@pytest.fixture
def opened(tmp_path, monkeypatch):
    with environments_with(tmp_path, monkeypatch) as open_environments:
        yield lambda **variables: open_environments(**variables)[0]


def listed(environments):
    return [wheel.filename.split("-")[1] for wheel in environments.index.wheels("ours")]


def installed(environments):
    site, lock = environments.overlay(OURS)
    assert "/" not in lock.text
    return (site / "ours.txt").read_text()


def use(environments):
    return listed(environments), installed(environments)


WORKS = (["1.0"], "1.0")


@pytest.mark.parametrize(
    ("variable", "address"),
    [("PIP_INDEX_URL", "file://{}/simple"), ("UV_DEFAULT_INDEX", "mine=../simple")],
)
def test_a_local_index(opened, project, public, variable, address):
    assert use(opened(**{variable: address.format(project)})) == WORKS
    assert public.paths == []


@pytest.mark.parametrize(
    "text",
    [
        'index-url = "simple"',
        'index = [{url = "./wheels", format = "flat", default = true}]',
        'no-index = true\nfind-links = ["wheels"]',
        '[pip]\nno-index = true\nfind-links = ["simple/ours/index.html"]',
    ],
)
def test_uvs_local_sources_start_at_its_file(opened, project, public, text):
    (project / "uv.toml").write_text(text)
    assert use(opened()) == WORKS
    assert public.paths == []


def test_a_flat_index_keeps_its_priority_over_a_newer_public_package(opened, project, tmp_path):
    add_wheel(tmp_path / "public", "ours", "9.0")
    simple_index(tmp_path / "public", tmp_path / "public")
    (project / "pyproject.toml").write_text('[[tool.uv.index]]\nurl = "wheels"\nformat = "flat"\n')
    assert installed(opened()) == "1.0"


def test_pips_no_index_asks_no_index_even_for_what_is_missing(opened, project, public):
    (project / "pip.conf").write_text(
        f"[global]\nextra-index-url = {public.url}extra\n"
        "[install]\nno-index = yes\nfind-links =\n  ../gone\n  ~/wheels\n"
    )
    environments = opened(PIP_CONFIG_FILE=project / "pip.conf", HOME=project)
    assert use(environments) == WORKS
    with pytest.raises(Fault, match="No solution"):
        environments.locks.get(ToolSpec("x", ("absent",), "3.11", OURS.as_of, TENSORFLOW), "3.11")
    assert public.paths == []


def test_find_links_on_a_server_adds_to_the_index(opened, project, tmp_path):
    add_wheel(tmp_path / "public", "ours", "0.9")
    simple_index(tmp_path / "public", tmp_path / "public")
    (project / "wheels" / "index.html").write_text(
        '<a href="../">../</a> <a href="ours-1.0-py3-none-any.whl">ours-1.0-py..&gt;</a>'
    )
    with served(project / "wheels") as links:
        assert use(opened(UV_FIND_LINKS=links.url)) == (["0.9", "1.0"], "1.0")


@pytest.mark.parametrize("folder", ["gone", "rebuilt"])
def test_find_links_does_no_harm_to_a_lock_of_the_index(opened, project, folder):
    """Another build of a locked version has another hash, and must not be preferred."""
    add_wheel(project / "rebuilt", "ours", "1.0", "rebuilt")
    with served(project) as index:
        lock = opened(PIP_INDEX_URL=f"{index.url}simple").locks.get(OURS, "3.11", False)
        environments = opened(PIP_FIND_LINKS=project / folder)
        assert use(environments) == WORKS
    assert environments.overlay(OURS)[1] == lock


def test_the_command_selects_releases_from_a_folder(project, public, tmp_path):
    write_case(project, "a")
    for version in ("2.15.0", "2.15.1"):
        add_wheel(project / "wheels", "tensorflow_cpu", version)
    settings = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": "wheels", "TFMATRIX_CACHE": tmp_path / "cache"}
    done = tfmatrix(project, "run", "a.yaml", "--tf", "latest", "--dry-run", **settings)
    assert "a@2.15.1" in done.out
    assert public.paths == []


def test_a_fault_of_a_local_source_does_not_give_its_path(opened, project):
    simple_index(project / "wheels", project / "wheels")
    (project / "wheels" / "ours-1.0-py3-none-any.whl").unlink()
    with pytest.raises(Fault, match="uv failed") as missing_file:
        installed(opened(PIP_INDEX_URL=project / "wheels"))
    with pytest.raises(Fault, match="local package index") as missing_index:
        listed(opened(PIP_INDEX_URL=project / "gone"))
    assert str(project) not in f"{missing_file.value} {missing_index.value}"


def test_an_address_is_taken_out_whole(opened):
    address = "http://me:a)b@127.0.0.1/simple"
    settings = opened(PIP_INDEX_URL=address).index.settings
    assert settings.redact(f"at `{address}/a.whl?token=t`: 403") == "at `<address>`: 403"


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "gone"}, "`find-links` names nothing"),
        ({"PIP_NO_INDEX": "maybe"}, "`no-index` cannot be 'maybe'"),
        ({"UV_KEYRING_PROVIDER": "subproces"}, "Did you mean 'subprocess'"),
        ({"CURL_CA_BUNDLE": "gone.pem"}, "gone.pem: CURL_CA_BUNDLE names"),
        ({"REQUESTS_CA_BUNDLE": "bad.toml"}, "bad.toml: no certificate"),
        ({"UV_CONFIG_FILE": "bad.toml"}, "bad.toml:3: `format`"),
        ({"PIP_INDEX_URL": "http://me:s3cret@[::1/simple"}, "malformed"),
    ],
)
def test_a_bad_setting_is_named(opened, project, public, variables, words):
    (project / "below" / "bad.toml").write_text('[[index]]\nurl = "s3cret"\nformat = "flatt"\n')
    with pytest.raises(BadInput, match=words) as caught:
        listed(opened(**variables))
    assert "s3cret" not in str(caught.value)
    assert public.paths == []


@pytest.fixture(scope="module")
def authorities(tmp_path_factory):
    return [authority(tmp_path_factory.mktemp(name)) for name in ("ours", "other")]


@pytest.mark.parametrize(
    ("right", "other"),
    [
        ("REQUESTS_CA_BUNDLE", "PIP_CERT"),
        ("CURL_CA_BUNDLE", "SSL_CERT_FILE"),
        ("PIP_CERT", "REQUESTS_CA_BUNDLE"),
        ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"),
    ],
)
def test_a_private_authority_is_trusted_beside_others(opened, project, authorities, right, other):
    bundles = {
        name: f / "authority.pem" for name, f in zip((right, other), authorities, strict=True)
    }
    with served(project, certificate=authorities[0] / "index.pem") as index:
        assert use(opened(PIP_INDEX_URL=f"{index.url}simple", **bundles)) == WORKS


@pytest.fixture
def guarded(project, tmp_path, monkeypatch):
    """An index that needs a password, and a `keyring` program that has it under the host."""
    with served(project, login=f"me:{PASSWORD}") as index:
        program = tmp_path / "bin" / "keyring"
        program.parent.mkdir()
        program.write_text(
            f'#!/bin/sh\ncase "$PYTHON_KEYRING_BACKEND $*" in\n'
            f'  "ours get {index.host} me") echo "$STORED" ;;\n'
            f'  "ours get {index.host} --mode creds") echo me; echo "$STORED" ;;\n'
            "  *) exit 1 ;;\nesac\n"
        )
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "ours")
        monkeypatch.setenv("STORED", PASSWORD)
        yield index


@pytest.mark.parametrize(
    ("entry", "variables"),
    [
        ('url = "http://me@{}/simple"', {"PIP_KEYRING_PROVIDER": "import"}),
        ('url = "http://{}/simple"\nname = "mine"', {"UV_INDEX_MINE_USERNAME": "me"}),
        ('url = "http://{}/simple"\nauthenticate = "always"', {}),
    ],
)
def test_a_keyring_gives_the_password(opened, project, guarded, tmp_path, entry, variables):
    provider = "" if "PIP_KEYRING_PROVIDER" in variables else 'keyring-provider = "subprocess"'
    index = entry.format(guarded.host)
    (project / "uv.toml").write_text(f"{provider}\n[[index]]\ndefault = true\n{index}\n")
    assert use(opened(**variables)) == WORKS
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"s3/c@ret" in text or b"s3%2Fc" in text for text in written)


def test_a_keyring_is_not_asked_unless_a_provider_is_set(opened, guarded):
    with pytest.raises(Fault, match=r"HTTP 401\)\n.*keyring"):
        listed(opened(PIP_INDEX_URL=f"http://me@{guarded.host}/simple"))


def test_a_token_in_place_of_the_user_name(opened, project):
    with served(project, login="t0ken:") as index:
        assert use(opened(PIP_INDEX_URL=f"http://t0ken@{index.host}/simple")) == WORKS
