import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version
from support import release
from tfmatrix.envs.selection import select
from tfmatrix.errors import BadInput, Invalid
from tfmatrix.model.release import Build, Release
from tfmatrix.model.versions import parse_set, parse_terms

NAMES = """2.5.0 2.5.1 2.5.2 2.5.3 2.7.0rc0 2.7.0 2.7.1 2.8.0rc0 2.8.0rc1 2.8.0 2.8.4 2.10.0 2.10.1
2.15.0 2.15.0.post1 2.16.0.dev20240101 2.16.0rc0 2.16.1 2.17.0.dev20240301 2.17.0.dev20240302
2.17.0.dev20240309 2.17.0rc0"""
YANKED = Release(Version("2.7.2"), (Build("tensorflow", ("3.8",), None, yanked=True),))
INDEX = sorted([*map(release, NAMES.split()), YANKED])


def pick(text, everything=False):
    return " ".join(str(r) for term in parse_terms([text]) for r in select(term, INDEX, everything))


@pytest.mark.parametrize(
    ("text", "picked"),
    [
        ("2.10", "2.10.1"),
        ("2.15", "2.15.0.post1"),
        ("v2.15.0", "2.15.0"),
        ("2.8.0-rc0", "2.8.0rc0"),
        ("Latest", "2.16.1"),
        ("nightly", "2.17.0.dev20240309"),
        ("2.7..2.10", "2.7.1 2.8.4 2.10.1"),
        ("2.5.0..2.5.2", "2.5.0 2.5.1 2.5.2"),
        ("2.8.0rc0..2.8.0", "2.8.0rc0 2.8.0rc1 2.8.0"),
        ("2.15..", "2.15.0.post1 2.16.1"),
        ("..2.7", "2.5.3 2.7.1"),
        ("2.10..latest", "2.10.1 2.15.0.post1 2.16.1"),
        ("2.16..nightly", "2.16.1 2.17.0.dev20240309"),
        ("2.17.0.dev20240302..nightly", "2.17.0.dev20240302 2.17.0.dev20240309"),
        ("2.7.2", "2.7.2"),
        ("2.5, 2.10.0,", "2.5.3 2.10.0"),
    ],
)
def test_selection(text, picked):
    assert pick(text) == picked


def test_everything_takes_candidates_but_no_yanked_release_or_nightly():
    assert pick("2.7", True) == "2.7.0rc0 2.7.0 2.7.1"
    assert pick("2.16..", True) == "2.16.0rc0 2.16.1 2.17.0rc0"


def test_everything_up_to_a_nightly_takes_the_nightlies_of_its_branch():
    nightlies = "2.17.0.dev20240301 2.17.0.dev20240302 2.17.0.dev20240309"
    assert pick("2.16..nightly", True) == f"2.16.0rc0 2.16.1 {nightlies}"


def test_a_missing_release_names_its_neighbours():
    with pytest.raises(BadInput, match=r"(?s)no release 2\.16\.0 .*2\.16\.0rc0, 2\.16\.1"):
        pick("2.16.0")


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("2.16", "2.16.0.dev1 2.16.0rc0 2.16.2", "2.15.1 2.17.0.dev1"),
        ("2.17..", "2.17.0rc0 2.99.0.dev20300101", "2.16.2"),
        ("..2.6", "1.15.5 2.6.5", "2.7.0rc0"),
        ("2.1", "2.1.4", "2.10.0"),
        ("2.7.0", "2.7.0 2.7.0+abc", "2.7.0rc1 2.7.1"),
    ],
)
def test_what_an_expectation_covers(text, inside, outside):
    covered = parse_set([text])
    assert all(Version(name) in covered for name in inside.split())
    assert not any(Version(name) in covered for name in outside.split())


@pytest.mark.parametrize(
    "text", ["latest", "2.7..nightly", "x.whl", "2", ">=2.7", "2.9..2.7", ".."]
)
def test_an_expectation_refuses(text):
    with pytest.raises(Invalid):
        parse_set([text])


@given(st.lists(st.sampled_from(NAMES.split()), min_size=2, max_size=2))
def test_a_range_keeps_its_ends_and_stays_within_them(ends):
    low, high = sorted(ends, key=Version)
    picked = [Version(name) for name in pick(f"{low}..{high}").split()]
    assert (picked[0], picked[-1]) == (Version(low), Version(high))
    assert picked == sorted(set(picked))


@given(st.sampled_from(NAMES.split()), st.data())
def test_a_release_means_the_same_however_it_is_spelt(name, data):
    spelt = name.replace("rc", data.draw(st.sampled_from(["rc", "-rc", ".rc", "RC"])))
    spelt = data.draw(st.sampled_from(["", "v", "V", " "])) + spelt
    assert pick(spelt) == name


@given(st.lists(st.sampled_from([*NAMES.split(), "2.5", "2.8", "2.16"]), min_size=2, max_size=2))
def test_an_expectation_covers_whatever_its_range_selects(ends):
    text = "..".join(sorted(ends, key=Version))
    covered, everything = parse_set([text]), pick(text, everything=True).split()
    assert all(Version(name) in covered for name in [*everything, *pick(text).split()])
    finals = [name for name in NAMES.split() if "dev" not in name and Version(name) in covered]
    assert set(finals) <= set(everything) or all("dev" in end for end in ends)
