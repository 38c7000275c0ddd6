"""How one side of a check is installed, and how the model is loaded there."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Setup:
    """With all its defaults, a side has the release's own lock."""

    #: As in `Extras`.
    day: date | None = None
    python: str | None = None
    pins: tuple[str, ...] = ()
    #: The release of Keras that `--runtime` or a trial names.
    keras: str | None = None
    #: With `tf_keras`, which brings Keras 2 back.
    keras_2: bool = False
    compile: bool = True
    #: A trial's options of steps, after the user's own.
    settings: tuple[str, ...] = ()
    #: The release's own lock stands in for today's install, which starts only with these pins.
    needed: tuple[str, ...] = ()
    #: If it is only a trial of a cause or a remedy, the label that tells its cells from others.
    trial: str = ""


LOCKED = Setup()
