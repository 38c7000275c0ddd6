"""Say what a search found, and draw the drift by layer. Pure."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from tfmatrix.commands.explain.probes import Probe
from tfmatrix.commands.explain.search import Found, layer_of
from tfmatrix.words import counted, listed


def layers(probe: Probe) -> list[str]:
    return list(dict.fromkeys(filter(None, map(layer_of, probe.cut.ops))))


def paragraphs(found: Found, what: str) -> Iterator[str]:
    """`what` says which step fails where."""
    best = found.best
    if best is None:
        yield f"{what}, and no smaller model was found. {found.stopped}"
        return
    count = counted(len(best.cut.ops), "op")
    kinds = [op if n == 1 else f"{op} ({n})" for op, n in Counter(best.cut.ops.values()).items()]
    if found.drift:
        yield f"{what}, and no one op is at fault: the drift builds up. It takes {count} to show."
    else:
        own = layers(best)
        where = f", from {listed(own)}" if own else f", at {listed(list(best.cut.ops))}"
        yield f"{what}. It comes down to {count}: {listed(kinds)}{where}."
    if best.cut.inner_count:
        inner = f"{counted(best.cut.inner_count, 'op')} ({listed(best.cut.inner_ops)})"
        yield f"The bodies of its loops and conds are kept whole, with {inner}."
    yield f"The cut was run, and gives: {best.record.message[:400] or best.record.outcome}"
    yield _left_in(best)
    if found.stopped:
        yield f"{found.stopped} A smaller cut may exist."


def _left_in(probe: Probe) -> str:
    edits, cut = {edit.kind for edit in probe.args.edits}, probe.cut
    parts = ["the names of these nodes"]
    if values := sum(map(math.prod, cut.input_shapes)):
        source = "made-up numbers" if "make_up" in edits else "captured from your inputs"
        rounded = ", rounded" if "round" in edits else ""
        parts.append(f"{counted(values, 'input value')} ({source}{rounded})")
    if values := sum(cut.weights.values()):
        made_up = " (floats in tensors of five or more are made up)" * ("make_up_weights" in edits)
        parts.append(f"{counted(values, 'value')} of its constants and variables{made_up}")
    if cut.inner_count:
        parts.append("any constants inside the bodies")
    return f"Left in the cut: {', '.join(parts)}. Nothing else of your model or your data is in it."


def drift_plot(drifts: Sequence[tuple[str, float]]) -> str:
    """A bar for each layer, as SVG."""
    most = max(drift for _, drift in drifts) or 1.0
    rows = (
        f'<text x="216" y="{16 * i + 12}" text-anchor="end">{escape(name[-34:])}</text>'
        f'<rect x="222" y="{16 * i + 2}" width="{240 * drift / most:.1f}" height="12"/>'
        f'<text x="{228 + 240 * drift / most:.1f}" y="{16 * i + 12}">{drift:.2g}</text>'
        for i, (name, drift) in enumerate(drifts)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="530" height="{16 * len(drifts) + 2}" '
        'font-family="sans-serif" font-size="11" role="img" aria-label="Drift by layer"'
        "><style>rect[x] { fill: #b3541e }</style>"
        f'<rect width="100%" height="100%" fill="white"/>{"".join(rows)}</svg>\n'
    )
