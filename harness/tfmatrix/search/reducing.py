"""Search for the fewest ops and the simplest values that still fail. Pure."""

from collections.abc import Callable, Iterator, Sequence

from tfmatrix.worker.subgraphs.messages import STYLES, Edit

#: A long list of ops is not split into more parts than this.
MOST_PARTS = 16
#: Tries some ops. If they fail as the model did, it gives those that the subgraph really kept.
TryOps = Callable[[Sequence[str]], Sequence[str] | None]
#: Tries some edits. If the subgraph still fails, it gives the shapes of its inputs.
TryEdits = Callable[[Sequence[Edit]], Sequence[Sequence[int]] | None]


def fewest_ops(ops: Sequence[str], attempt: TryOps) -> Sequence[str]:
    """Delta debugging: keep one part, or else drop one, and split finer when neither fails."""
    parts, tried = 2, set()
    while len(ops) > 1:
        for some in _candidates(ops, min(parts, len(ops))):
            if tuple(some) not in tried:
                tried.add(tuple(some))
                kept = attempt(some)
                if kept is not None and len(kept) < len(ops):
                    ops, parts = kept, 2 if len(kept) <= len(ops) * 0.6 else max(parts - 1, 2)
                    break
        else:
            if parts >= min(len(ops), MOST_PARTS):
                break
            parts *= 2
    return ops


def _candidates(ops: Sequence[str], parts: int) -> Iterator[Sequence[str]]:
    ends = [len(ops) * i // parts for i in range(parts + 1)]
    yield from (ops[ends[i] : ends[i + 1]] for i in range(parts))
    if parts == 2:  # a pair of ops may lie across the middle
        yield ops[len(ops) // 4 : len(ops) - len(ops) // 4]
    yield from ([*ops[: ends[i]], *ops[ends[i + 1] :]] for i in range(parts))


def simplest_values(shapes: Sequence[Sequence[int]], weights: bool, attempt: TryEdits) -> None:
    """Make the values up, and the inputs small. The last attempt that fails is the best.

    Making up comes first, since many values are likelier than a few to hold one that fails.
    """
    edits: list[Edit] = []

    def works(edit: Edit) -> bool:
        nonlocal shapes
        found = attempt([*edits, edit])
        if found is not None:
            shapes = found
            edits.append(edit)
        return found is not None

    def makes_up(kind: str) -> bool:
        return any(works(Edit(kind, (style,))) for style in STYLES)

    made_up = bool(shapes) and makes_up("make_up")
    if weights:
        makes_up("make_up_weights")
    settled: set[tuple[int, int]] = set()
    while (
        axes := {(size, axis) for s in shapes for axis, size in enumerate(s) if size > 1} - settled
    ):
        size, axis = max(axes)
        parts = dict.fromkeys([(0, 1), (0, (size + 1) // 2), (size // 2, size)])
        if not any(works(Edit("slice", (axis, size, *part))) for part in parts):
            settled.add((size, axis))
    if shapes and not made_up:
        any(works(Edit("round", (decimals,))) for decimals in (0, 2))
