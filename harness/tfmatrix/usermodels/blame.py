"""Find whose change makes a model unsafe, and which remedies help, by moving one thing at a time.

An inquiry is a generator. It yields each trial that it wants and is sent the result, so that the
trials of all the models are measured side by side.
"""

import bisect
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from packaging.version import Version

from tfmatrix.errors import Fault
from tfmatrix.jobs.step import SERVE, TRAIN
from tfmatrix.judge.steps import Change
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.release import KERAS, KERAS_3, Release, ReleaseLine
from tfmatrix.model.versions import branch, branch_name
from tfmatrix.results.answers import Answer, Culprit, Remedy
from tfmatrix.run.planner import Planner
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.settings import by_step, text_of
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.entry_points import KERAS_2_MODULE, KERAS_2_PACKAGE, KERAS_2_VARIABLES
from tfmatrix.usermodels.installs import can_install, pythons_of
from tfmatrix.usermodels.trials import Place, Side, Tried
from tfmatrix.worker.formats import SAVED_MODEL

NUMPY = ReleaseLine("numpy", "numpy", "", packages=("numpy",))
#: The phases in which TensorFlow's Python code rebuilds or saves a model's objects.
_OF_OBJECTS = ("load", "save", "reload")
T = TypeVar("T")
Trials = Generator[Side, Tried, T]


@dataclass
class Inquiry:
    """The inquiry into one unsafe answer, and what it has found."""

    unsafe: Tried
    planner: Planner
    culprits: list[Culprit] = field(default_factory=list)
    remedies: list[tuple[Remedy, Tried]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._first, pair = self.unsafe.measured[0]
        self._then, self._now = pair.versions
        self._entry_point, candidate = self._first.entry_point, self._first.candidate
        self._model = self._entry_point.checked
        assert self._first.reader is not None
        self._target = Side(self._first.reader, self._first.setup)
        self._baseline = Side(
            candidate.release, replace(candidate.setup, compile=self._first.setup.compile)
        )
        #: The steps that no package has been blamed for, and the packages that are still suspects.
        self._left = self.unsafe.wrong
        self._suspects: list[str] = []

    def signatures(self, side: Side) -> list[Baseline]:
        own = {id(one): one for one, _ in self.unsafe.measured}.values()
        return [replace(one, reader=side.release, setup=side.setup) for one in own]

    def run(self) -> Trials[None]:
        """The remedies come in the order of what they cost their user."""
        reasons = self.unsafe.answer.reasons
        yield from self._settings()
        for place in self.unsafe.of_runtimes:
            self._left.pop(place, None)
        if (
            not self._left
            or self._first.is_no_move
            or any(r.kind == Change.NO_PACKAGE for r in reasons)
        ):
            return
        yield from self._without_compiling()
        yield from self._keras_3()
        yield from self._keras_2()
        yield from self._numpy()
        yield from self._python()
        if self._left and self._then["tensorflow"] != self._now["tensorflow"]:
            others = tuple(dict.fromkeys(self._suspects)) if self._in_python() else ()
            self._blame("tensorflow", self._now["tensorflow"], None, set(self._left), others)
        if self._entry_point.successor:  # the model itself has changed
            self.culprits.clear()

    def _in_python(self) -> set[Place]:
        """A saved graph is computed by TensorFlow alone, so only its loading can be another's."""
        return {
            place
            for place, step in self._left.items()
            if STEPS[step.step].use != SERVE
            or (
                STEPS[step.step].calls_functions
                and step.outcome is Outcome.ERROR
                and step.phase in _OF_OBJECTS
            )
        }

    def _moved(self, package: str) -> bool:
        versions = self._then.get(package), self._now.get(package)
        return None not in versions and versions[0] != versions[1] and bool(self._in_python())

    def _settings(self) -> Trials[None]:
        """A converter that has failed leaves nothing to run in another way."""
        own = by_step(self._entry_point.selection.options.settings)
        names = {step.step for step in self._left.values() if step.phase != "convert"}
        remedies = ((name, STEPS[name].remedy) for name in sorted(names))
        if settings := tuple(
            text_of(name, one)
            for name, one in remedies
            if one and own.get(name, {}).get(one.key) != one.value
        ):
            tried = yield self._target.but(" ".join(settings), settings=settings)
            self._offer(tried, settings=settings)

    def _without_compiling(self) -> Trials[None]:
        unloaded = any(s.step == "keras_load" and s.phase == "load" for s in self._left.values())
        compiles = self._model.outline.compiled and self._target.setup.compile
        if unloaded and compiles and self._model.format.suffixes:
            tried = yield self._target.but("compile=False", compile=False)
            self._offer(tried, compile=False)

    def _keras_3(self) -> Trials[None]:
        if not (self._moved("keras") and self._now["keras"].startswith("3.")):
            return
        then, now = Version(self._then["keras"]), Version(self._now["keras"])
        if then.major < 3 and self._model.format == SAVED_MODEL:
            return  # no Keras 3 restores what Keras 2 has put there
        allowed = self._allowed(KERAS, self._target, now)
        nearest = max(min(then, allowed[-1]), allowed[0])
        if (yield from self._hold_back(KERAS, nearest, now, allowed)) or then in allowed:
            return
        if then.major >= 3 and not (yield from self._move_alone(KERAS, then, now)):
            return
        if allowed[-1] != nearest:  # a later release may have fixed it
            yield from self._hold_back(KERAS, allowed[-1], now, allowed)

    def _keras_2(self) -> Trials[None]:
        release, own = self._target.release, self._entry_point
        own = own.successor.entry_point if own.successor else own
        legacy = self._target.but(KERAS_2_MODULE, keras_2=True, keras=None)
        helps = own.needs(release, legacy.setup) != own.needs(release, self._target.setup)
        if (
            helps
            and self._model.outline.has_keras_2
            and not self._then.get("keras", "").startswith("3.")
        ):
            if self._is_remedied and not self._left:
                return
            before, tried = self._in_python(), (yield legacy)
            package = KERAS_2_PACKAGE.format(minor=branch_name(release.version))
            about = {"imports": (KERAS_2_MODULE,), "variables": KERAS_2_VARIABLES}
            self._offer(tried, always=True, packages=(package,), **about)
            otherwise = {
                p
                for p, s in tried.wrong.items()
                if p in before and s.failure != self._left[p].failure
            }
            still = {place: self._left[place] for place in otherwise}
            self._blame("keras", "3", None, (tried.passing & before) | otherwise)
            self._left |= still
            self._suspects += ["keras"] * bool(self._in_python() - tried.wrong.keys())
        elif (
            self._moved("keras")
            and self._then["keras"].startswith("3.")
            and branch(release.version) < KERAS_3
        ):
            tried = yield self._baseline.but(KERAS_2_MODULE, keras_2=True)
            self._blame("keras", "2", None, self._in_python() & tried.wrong.keys())
            self._suspects += ["keras"] * bool(self._in_python() - tried.passing)

    def _numpy(self) -> Trials[None]:
        if self._moved("numpy"):
            then, now = Version(self._then["numpy"]), Version(self._now["numpy"])
            releases = self._finals(NUMPY, now)
            if then in releases and can_install(*self._target.pinning(NUMPY, then), self.planner):
                yield from self._hold_back(NUMPY, then, now, releases)
            else:
                self._suspects.append("numpy")

    def _python(self) -> Trials[None]:
        """Another Python costs a whole environment, so it is tried if the model brings code."""
        if not self._moved("python"):
            return
        then, now = self._then["python"], self._now["python"]
        if not (self._model.outline.has_bytecode or self._entry_point.modules):
            self._suspects.append("python")
            return
        if earlier := _nearest(then, self._target.release, but=now):
            tried = yield self._target.but(f"Python {earlier}", python=earlier)
            self._offer(tried, python=earlier)
            self._blame("python", now, earlier, self._in_python() & tried.passing)
            if earlier == then and self._in_python() <= tried.wrong.keys():
                return
        if self._in_python() and (later := _nearest(now, self._baseline.release, but=then)):
            tried = yield self._baseline.but(f"Python {later}", python=later)
            self._blame("python", now, then, self._in_python() & tried.wrong.keys())
            if later == now and self._in_python() <= tried.passing:
                return
        self._suspects.append("python")

    def _hold_back(
        self, line: ReleaseLine, good: Version, bad: Version, releases: Sequence[Version]
    ) -> Trials[bool]:
        """Try the target with another release of a package. If that helps, find the nearest."""
        if good == bad:
            return False
        tried = yield self._target.pinning(line, good)
        cleared = tried.passing & self.unsafe.wrong.keys()
        self._suspects += [line.name] * bool(self._in_python() - cleared - tried.wrong.keys())
        if not cleared:
            return False
        good, bad, tried = yield from self._narrow(
            self._target, line, good, bad, releases, cleared, tried
        )
        self._offer(tried, always=True, packages=(f"{line.name}=={good}",))
        self._blame(line.name, str(bad), str(good), cleared & self._left.keys())
        return True

    def _move_alone(self, line: ReleaseLine, then: Version, now: Version) -> Trials[bool]:
        """Give the baseline the target's release of a package that the target cannot do without."""
        side = self._baseline.pinning(line, now)
        if not can_install(*side, self.planner):
            self._suspects.append(line.name)
            return True
        tried = yield side
        self._suspects += [line.name] * bool(self._in_python() - tried.passing - tried.wrong.keys())
        if faulty := self._in_python() & tried.wrong.keys():
            releases = self._finals(line, now)
            good, bad, _ = yield from self._narrow(
                self._baseline, line, then, now, releases, faulty, tried
            )
            self._blame(line.name, str(bad), str(good), faulty)
        return bool(faulty)

    def _narrow(
        self,
        side: Side,
        line: ReleaseLine,
        good: Version,
        bad: Version,
        releases: Sequence[Version],
        places: set[Place],
        best: Tried,
    ) -> Trials[tuple[Version, Version, Tried]]:
        """Bisect down to two neighbours. A release that cannot be measured is stepped over."""
        between = [one for one in releases if min(good, bad) < one < max(good, bad)]
        while between:
            middle = between.pop(len(between) // 2)
            tried = yield side.pinning(line, middle)
            if places <= tried.passing:
                good, best = middle, tried
            elif places & tried.wrong.keys():
                bad = middle
            between = [one for one in between if min(good, bad) < one < max(good, bad)]
        return good, bad, best

    def _finals(self, line: ReleaseLine, now: Version) -> list[Version]:
        try:
            return sorted({now, *self.planner.runtimes.finals(line, self._now["python"])})
        except Fault:
            return [now]

    def _allowed(self, line: ReleaseLine, side: Side, now: Version) -> list[Version]:
        """The releases around the present one that TensorFlow and the Python can take."""
        releases = self._finals(line, now)
        at = releases.index(now)

        def fits(version: Version) -> bool:
            return can_install(*side.pinning(line, version), self.planner)

        first = bisect.bisect_left(releases, True, hi=at, key=fits)
        return releases[
            first : bisect.bisect_left(releases, True, at + 1, key=lambda one: not fits(one))
        ]

    @property
    def _is_remedied(self) -> bool:
        return any(remedy.answer is Answer.SAFE for remedy, _ in self.remedies)

    def _blame(
        self,
        package: str,
        release: str,
        good: str | None,
        places: set[Place],
        others: Sequence[str] = (),
    ) -> None:
        steps = tuple(name for name in STEPS if any(step == name for _, step in places))
        if steps:
            self.culprits.append(
                Culprit(
                    package=package,
                    release=release,
                    good=good,
                    steps=steps,
                    others=tuple(others) or None,
                )
            )
        self._left = {place: step for place, step in self._left.items() if place not in places}

    def _offer(self, tried: Tried, always: bool = False, **how: object) -> None:
        """Keep a remedy that makes some use safe. Without compiling, training stays unsafe."""
        was, answer = self.unsafe.answer, tried.answer
        uses, reasons = {**(was.uses or {}), **(answer.uses or {})}, answer.reasons
        if how.get("compile") is False and TRAIN in (was.uses or {}):
            uses[TRAIN] = Answer.UNSAFE
            reasons = (
                *(r for r in reasons if r.kind != "use"),
                *(r for r in was.reasons if r.step == TRAIN),
            )
        gained = any(
            now is Answer.SAFE is not (was.uses or {}).get(use) for use, now in uses.items()
        )
        if gained or always or answer.answer is Answer.SAFE:
            fields = {"packages": (), "imports": (), "variables": {}, **how}
            overall = Answer.gravest([answer.answer, *uses.values()])
            about = {
                "answer": overall,
                "uses": uses,
                "reasons": reasons,
                "cell": tried.measured[0][1].target.id,
            }
            self.remedies.append((Remedy.model_validate(fields | about), tried))


def _nearest(python: str, release: Release, but: str) -> str | None:
    others = (one for one in pythons_of(release) if one != but)
    return min(
        others, key=lambda one: abs(Version(one).minor - Version(python).minor), default=None
    )
