// What changed in each of the last runs.
"use strict";

function runChanges(run, kinds) {
  const more = Object.values(run.counts).reduce((a, b) => a + b, 0) - run.changes.length;
  const items = run.changes.map((change) => {
    const also = [...new Set(change.also_changed.map((one) => one.what))];
    return el("li", {}, mark(change.after.outcome), el("a", { href: amended({ cell: change.cell }) }, change.cell),
      el("small", {}, `${change.step}: ${kinds[change.kind]}`, also.length > 0 && `; these changed too: ${also.join(", ")}`));
  });
  return [
    el("h2", {}, `${run.started.slice(0, 16).replace("T", " at ")} UTC`),
    el("ul", { class: "findings" }, items,
      !items.length && el("li", { class: "quiet" }, run.since ? "Nothing changed." : "The first run."),
      more > 0 && el("li", { class: "quiet" }, `And ${more} more.`)),
  ];
}

views.changes = async () => {
  const { runs, kinds } = await chunk("changes");
  return { nodes: [el("h1", {}, "Changes"), runs.map((run) => runChanges(run, kinds))] };
};
