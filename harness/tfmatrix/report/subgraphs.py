"""Say what a search found, and draw the drift by layer. Pure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from tfmatrix.report.redaction import gist
from tfmatrix.search.subgraphs.probes import Probe, Reduction
from tfmatrix.search.subgraphs.search import layer_of
from tfmatrix.words import counted, listed, shortened
from tfmatrix.worker.subgraphs.messages import Contents


def ops(found: Reduction) -> list[str]:
    if found.part:
        return [found.part.kind] if found.part.kind else []
    return list(dict.fromkeys(found.best.subgraph.ops.values())) if found.best else []


def layers(found: Reduction) -> list[str]:
    if found.part:
        return [name] if (name := layer_of(found.part.name) or found.part.name) else []
    nodes = found.best.subgraph.ops if found.best else ()
    return list(dict.fromkeys(filter(None, map(layer_of, nodes))))


def paragraphs(found: Reduction, what: str, withheld: bool) -> Iterator[str]:
    """`what` says which step fails where. With `withheld`, the subgraph is not written."""
    best, part = found.best, found.part
    if part:
        kind = f" ({part.kind})" * bool(part.kind)
        yield f"{what}. It comes down to {part.name}{kind}, whose {part.how}."
        if best is None:
            yield "No file of that alone was found to fail in the same way, so none is written."
        yield from _what_was_run(best, withheld) if best else ()
        return
    if best is None:
        yield f"{what}, and no smaller model was found. {found.stopped}"
        return
    count = counted(len(best.subgraph.ops), "op")
    kinds = [
        op if n == 1 else f"{op} ({n})" for op, n in Counter(best.subgraph.ops.values()).items()
    ]
    if found.drift:
        yield f"{what}, and no one op is at fault: the drift builds up. It takes {count} to show."
    else:
        own = layers(found)
        where = f", from {listed(own)}" if own else f", at {listed(list(best.subgraph.ops))}"
        yield f"{what}. It comes down to {count}: {listed(kinds)}{where}."
    if best.subgraph.inner_count:
        inner = f"{counted(best.subgraph.inner_count, 'op')} ({listed(best.subgraph.inner_ops)})"
        yield f"The bodies of its loops and conds are kept whole, with {inner}."
    yield from _what_was_run(best, withheld)
    if found.stopped:
        yield f"{found.stopped} A smaller subgraph may exist."


def _what_was_run(best: Probe, withheld: bool) -> Iterator[str]:
    message = gist(best.record.message) if withheld else shortened(best.record.message, 400)
    yield f"The subgraph was run, and gives: {message or best.record.outcome}"
    if withheld:
        yield (
            f"The subgraph is not written, since it still holds {_own(best.subgraph.contents)}: "
            "no made-up values were found to fail in the same way. To write it, add "
            "--include-data."
        )
    else:
        yield left_in(best.subgraph.contents)


def left_in(contents: Contents) -> str:
    """`contents` was counted in the files of the subgraph."""
    parts = ["the names, types and shapes of these nodes"]
    if contents.settings:
        parts.append(f"{counted(contents.settings, 'setting')} such as a size or an epsilon")
    if contents.made_up:
        parts.append(counted(contents.made_up, "made-up value"))
    if contents.own:
        return f"The subgraph holds {_own(contents)}. It also holds {listed(parts)}."
    return f"The subgraph holds {listed(parts)}. Nothing else of your model or your data is in it."


def _own(contents: Contents) -> str:
    return listed(
        [f"{counted(n, 'value')} of your own {kind}s" for kind, n in contents.own.items()]
    )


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
