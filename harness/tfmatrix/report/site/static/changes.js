// What changed in each of the last runs.
"use strict";

/** Steps that changed in one way in the same cells make one item, with a link to each cell. */
function alikeChanges(bySteps, kinds) {
  const [changes] = bySteps, [{ name, kind, after }] = changes, steps = bySteps.map(([first]) => first.step).join(", ");
  const also = [...new Set(bySteps.flat().flatMap((change) => change.also_changed.map((one) => one.what)))];
  const links = changes.toSorted((a, b) => byRelease(a.cell, b.cell)).map(({ cell }) =>
    el("a", { href: amended({ cell }), "aria-label": cell }, cell.slice(name.length + 1).replace(`:${data.device}`, "").replace(":", " with ")));
  return el("li", {}, mark(after.outcome), el("div", {},
    el("b", {}, foldable(name)), ` ${steps}: ${kinds[kind]} on `, links.map((link, i) => [i > 0 && ", ", link]), ".",
    also.length > 0 && el("small", {}, ` These changed too: ${also.join(", ")}.`)));
}

function runChanges(run, kinds) {
  const more = Object.values(run.counts).reduce((a, b) => a + b, 0) - run.changes.length;
  const way = ({ name, kind, after }) => `${name} ${kind} ${after.outcome}`;
  const bySteps = Map.groupBy(run.changes, (change) => `${way(change)} ${change.step}`).values();
  const alike = Map.groupBy(bySteps, (changes) => `${way(changes[0])} ${changes.map((one) => one.cell).sort()}`);
  const items = [...alike.values()].map((some) => alikeChanges(some, kinds));
  return [
    el("h2", {}, `${run.started.slice(0, 16).replace("T", " at ")} UTC`),
    el("ul", { class: "findings changes" }, items,
      !items.length && el("li", { class: "quiet" }, run.since ? "Nothing changed." : "The first run."),
      more > 0 && el("li", { class: "quiet" }, `And ${more} more.`)),
  ];
}

views.changes = async () => {
  const { runs, kinds } = await chunk("changes");
  return { nodes: [el("h1", {}, "Changes"), runs.map((run) => runChanges(run, kinds))] };
};
