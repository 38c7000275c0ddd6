"""The cache deletes only what tfmatrix made."""

import pytest
from support import tfmatrix

MINE = ("tmp/thesis/one.tex", "downloads/paper.pdf", "steps/mine/a.json", "artifacts/mine/model")


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def tree(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def prune(cache):
    return tfmatrix(cache.parent, "envs", "prune", "--all", TFMATRIX_CACHE=cache)


@pytest.mark.parametrize(
    "names",
    [MINE, MINE[:1], (".hidden",), ("CACHEDIR.TAG", "downloads/a"), ("in-use/tmp", "thesis.tex")],
)
def test_a_folder_with_other_content_is_refused_untouched(tmp_path, names):
    plant(tmp_path / "disk", *names)
    before, done = tree(tmp_path), prune(tmp_path / "disk")
    assert (done.code, "TFMATRIX_CACHE" in done.err) == (2, True)
    assert tree(tmp_path) == before


@pytest.mark.parametrize("names", [(), ("lost+found/a",)])
def test_an_empty_folder_is_marked_as_ours(tmp_path, names):
    plant(tmp_path / "disk", *names)
    assert [prune(tmp_path / "disk").code for _ in range(2)] == [0, 0]
    assert (tmp_path / "disk" / "CACHEDIR.TAG").read_text().startswith("Signature: 8a477f59")
    assert (tmp_path / "disk" / "tfmatrix-cache.txt").exists()


def test_a_cache_of_the_last_release_is_taken_and_only_our_own_leftovers_go(tmp_path):
    cache, ours = tmp_path / "cache", ("tmp/tmpab12cd34/alive", f"steps/{'0' * 16}/a.json")
    mine = [name for name in MINE if not name.startswith("downloads")]
    plant(cache, "CACHEDIR.TAG", "in-use/tmp", *ours, *mine)
    assert prune(cache).code == 0
    assert [name for name in (*ours, *mine) if (cache / name).exists()] == mine
