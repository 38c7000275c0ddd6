"""The job of `envs prune`."""

from collections.abc import Sequence

from tfmatrix.envs.cache import Cache
from tfmatrix.envs.installed import InstalledEnvironments, Stamp
from tfmatrix.envs.overlays import OVERLAYS
from tfmatrix.errors import BadInput, Fault, Problem, suggest
from tfmatrix.run.runner import STEPS_SHARE
from tfmatrix.run.step_cache import trim_steps


def prune(
    cache: Cache, installed: InstalledEnvironments, ids: Sequence[str], everything: bool
) -> tuple[list[Stamp], dict[Stamp, Fault | None]]:
    """Return the environments that were removed, and those that stay for a fault or a run."""
    stamps = {stamp.id: stamp for stamp in installed.stamps()}
    for name in ids:
        if name not in stamps:
            raise BadInput(Problem(f"there is no environment '{name}'", suggest(name, stamps)))
    removed = [] if ids or everything else installed.make_room()
    kept: dict[Stamp, Fault | None] = {}
    for stamp in stamps.values() if everything else (stamps[name] for name in ids):
        try:
            if installed.remove(stamp.id, stamp.backend):
                removed.append(stamp)
            else:
                kept[stamp] = None
        except Fault as fault:
            kept[stamp] = fault
    if removed or everything:
        installed.drop_downloads()
    with cache.lock("artifacts", wait=False) as alone:
        if alone and not ids:
            trim_steps(cache, int(installed.budget * STEPS_SHARE), keep_others=0)
        if alone and everything:
            cache.trim(OVERLAYS, 0)
    return removed, kept
