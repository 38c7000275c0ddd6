"""Nothing that looks like a model is passed over in silence."""

import io
import os
import shutil
import tarfile

import numpy as np
import pytest
from support import ROOT
from tfmatrix.errors import BadInput
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.npy import read_npy

MODEL = ROOT / "tests" / "formats" / "1" / "cases" / "archived" / "asset"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(MODEL, tmp_path / "tree" / "served" / "1")
    return tmp_path / "tree"


def passed_over(tree):
    return [p.where.removeprefix("tree/") for p in find_models([tree], tree.parent).passed_over]


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (["a.keras", "b/a.h5", "a.tflite", "frozen.pb", "a.tar.xz"], None),
        (["c/ckpt-1.index", "c/ckpt-1.data-00000-of-00001"], ["c/ckpt-1.index"]),
        (["lost/variables/variables.index", "lost/fingerprint.pb"], ["lost"]),
        (["served/2/.keep"], ["served/2"]),
        (["served/1/assets.extra/model.tflite"], None),
        ([".old/saved_model.pb"], [".old"]),
        (["notes.txt", "label_map.pbtxt", "._a.h5", "env/pyvenv.cfg", "env/lib/test.h5"], []),
    ],
)
def test_what_is_passed_over_is_named(tree, files, named):
    for name in files:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).touch()
    assert sorted(passed_over(tree)) == sorted(files if named is None else named)


def test_a_folder_that_cannot_be_read_and_a_dead_link_are_named(tree, monkeypatch):
    (tree / "locked").mkdir()
    (tree / "current").symlink_to("gone")
    listdir = os.listdir

    def refusing(path):  # root may read anything, so permissions would not do
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refusing)
    assert passed_over(tree) == ["current", "locked"]


def test_a_model_inside_a_model_is_found(tree):
    shutil.copytree(MODEL, tree / "served" / "1" / "best")
    assert [m.name for m in find_models([tree], tree.parent).models] == [
        "served/1",
        "served/1/best",
    ]


@pytest.mark.parametrize("compression", ["gz", "xz", "bz2"])
def test_a_tar_opens_without_the_filter_that_debian_12_lacks(tree, compression, monkeypatch):
    for name in ("data_filter", "FilterError"):
        monkeypatch.delattr(tarfile, name, raising=False)
    with tarfile.open(archive := tree.parent / f"m.tar.{compression}", f"w:{compression}") as tar:
        tar.add(MODEL, "m")
    (model,) = find_models([archive], tree.parent).models
    assert (model.path / "saved_model.pb").read_bytes() == (MODEL / "saved_model.pb").read_bytes()


@pytest.mark.parametrize("links", [{"a": "/"}, {"a": "../.."}, {"a": "b/..", "b": "."}])
def test_a_link_may_not_lead_out_of_an_archive(tree, links):
    with tarfile.open(archive := tree.parent / "m.tar", "w") as tar:
        for name, target in links.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            tar.addfile(link)
    with pytest.raises(BadInput, match="outside the archive"):
        find_models([archive], tree.parent)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "f2", "f8", "c8", "U3", "S3"])
@pytest.mark.parametrize("order", "CF")
def test_the_host_reads_what_numpy_writes(dtype, order):
    array, file = np.arange(24).reshape(2, 3, 4).astype(dtype, order), io.BytesIO()
    np.save(file, array)
    assert read_npy(file.getvalue()) == ([2, 3, 4], array.reshape(-1).tolist())
