"""The packages that a model needs for its ops or layers, and their versions for a release."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from packaging.version import Version

from tfmatrix.formats.outline import Outline
from tfmatrix.worker.formats.keras_config import objects_in

_TEXT_OPS = (
    *("TFText>", "CaseFoldUTF8", "NormalizeUTF8", "FindSourceOffsets", "RegexSplitWithOffsets"),
    *("Sentencepiece", "TFSentencepiece", "Wordpiece", "FastWordpiece", "FastBertNormalize"),
    *("WhitespaceTokenize", "UnicodeScriptTokenize", "SplitMergeTokenize", "TokenizerFromLogits"),
    *("SentenceFragments", "ConstrainedSequence", "MaxSpanningTree", "RougeL"),
)
# These come from the packages' own tables of compatibility, by TensorFlow's minor. Their metadata
# would let pip install a version whose compiled ops do not fit.
_IO = {
    -1: 8,
    0: 10,
    1: 12,
    2: 14,
    3: 16,
    4: 17,
    5: 19,
    6: 21,
    7: 23,
    8: 25,
    9: 26,
    10: 27,
    11: 31,
    12: 32,
    13: 34,
}
_IO |= {14: 35, 15: 36, 16: 37}
_FORESTS = {
    4: "0.1.0",
    5: "0.1.8",
    6: "0.1.9",
    7: "0.2.3",
    8: "0.2.4",
    9: "0.2.7",
    10: "1.0.*",
    11: "1.2.*",
    12: "1.3.*",
}
_FORESTS |= {13: "1.5.*", 14: "1.6.*", 15: "1.8.*", 16: "1.9.*", 17: "1.10.*", 18: "1.11.*"}
_FORESTS |= {19: "1.12.*"}


class Package(NamedTuple):
    """A package with custom ops or layers."""

    name: str
    #: How the names of its ops start.
    ops: tuple[str, ...]
    #: The versions that fit a minor of TensorFlow 2. They need not exist.
    versions: Callable[[int], str] = lambda _: ""
    #: What it needs beyond what its wheel says.
    needs: tuple[str, ...] = ()
    #: The minor from which another package has its ops, and that package.
    successor: "tuple[int, Package] | None" = None

    def on(self, release: Version) -> "Package":
        """The package that has its ops on a release."""
        since, other = self.successor or (0, self)
        return other if release.major > 1 and release.minor >= since else self

    @property
    def module(self) -> str:
        return self.name.replace("-", "_")

    def requirement(self, release: Version) -> str:
        return self.name + self.versions(release.minor if release.major > 1 else -1)


PACKAGES = (
    Package("tensorflow-text", _TEXT_OPS, lambda _: "=={minor}.*"),
    Package(
        "tensorflow-decision-forests",
        ("SimpleML",),
        lambda minor: f"=={_FORESTS[minor]}" if minor in _FORESTS else "<0.1",
        successor=(20, Package("ydf-tf", ("SimpleML",), lambda _: "=={minor}.*")),
    ),
    Package(
        "tensorflow-io", ("IO>",), lambda minor: f"==0.{_IO[minor]}.*" if minor in _IO else ">=0.38"
    ),
    Package("tensorflow-addons", ("Addons>",), lambda minor: f"==0.{minor + 8}.*"),
)
#: It imports `pkg_resources`, which setuptools has dropped.
HUB, HUB_LAYER = Package("tensorflow-hub", (), needs=("setuptools<80",)), "KerasLayer"
_CLOUDPICKLE = Package("cloudpickle", ())


def package_of(op: str) -> Package | None:
    return next((package for package in PACKAGES if op.startswith(package.ops)), None)


def packages_for(outline: Outline, ops: Iterable[str]) -> tuple[Package, ...]:
    """Those that a model cannot be loaded without. `ops` are those of its graphs."""
    custom = [op.removeprefix("Flex") for op in outline.tflite.custom_ops] if outline.tflite else []
    found = set(map(package_of, [*ops, *custom]))
    layers = {one["class_name"] for one in objects_in(outline.keras and outline.keras.config)}
    return (
        *(package for package in PACKAGES if package in found),
        *([HUB] if HUB_LAYER in layers else []),
        *([_CLOUDPICKLE] if outline.pickles else []),
    )
