"""The packages that register custom ops, and the version of each that fits a release."""

from collections.abc import Callable
from typing import NamedTuple

from packaging.version import Version

_TEXT_OPS = (
    *("TFText>", "CaseFoldUTF8", "NormalizeUTF8", "FindSourceOffsets", "RegexSplitWithOffsets"),
    *("Sentencepiece", "TFSentencepiece", "Wordpiece", "FastWordpiece", "FastBertNormalize"),
    *("WhitespaceTokenize", "UnicodeScriptTokenize", "SplitMergeTokenize", "TokenizerFromLogits"),
    *("SentenceFragments", "ConstrainedSequence", "MaxSpanningTree", "RougeL"),
)
# These come from the packages' own tables of compatibility, by TensorFlow's minor. Their metadata
# would let pip install a version whose compiled ops do not fit.
_IO = {3: 16, 4: 17, 5: 19, 6: 21, 7: 23, 8: 25, 9: 26, 10: 27, 11: 31, 12: 32, 13: 34}
_IO |= {14: 35, 15: 36, 16: 37}
_FORESTS = {6: "0.1.9", 7: "0.2.3", 8: "0.2.4", 9: "0.2.7", 10: "1.0.*", 11: "1.2.*", 12: "1.3.*"}
_FORESTS |= {13: "1.5.*", 14: "1.6.*", 15: "1.8.*", 16: "1.9.*", 17: "1.10.*", 18: "1.11.*"}
_FORESTS |= {19: "1.12.*"}


class Package(NamedTuple):
    """A package with custom ops."""

    name: str
    #: How the names of its ops start.
    ops: tuple[str, ...]
    #: The versions that fit a minor of TensorFlow 2. They need not exist.
    versions: Callable[[int], str]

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
        lambda minor: f"=={_FORESTS[minor]}" if minor in _FORESTS else ">=1.13",
    ),
    Package(
        "tensorflow-io", ("IO>",), lambda minor: f"==0.{_IO[minor]}.*" if minor in _IO else ">=0.38"
    ),
    Package("tensorflow-addons", ("Addons>",), lambda minor: f"==0.{minor + 8}.*"),
)


def package_of(op: str) -> Package | None:
    return next((package for package in PACKAGES if op.startswith(package.ops)), None)
