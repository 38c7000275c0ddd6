// Pick two releases, and see what breaks and what is fixed.
"use strict";

function compareReleases(from, to) {
  const [a, b] = [data.releases.indexOf(from), data.releases.indexOf(to)];
  const found = { new_failure: [], fix: [], changed_outcome: [], still_fails: [], still_passes: [], unknown: [] };
  for (const row of data.rows) {
    const before = stepsOf(row, a);
    stepsOf(row, b).forEach(([step, now], i) => {
      const was = before[i][1];
      if (!was && !now) return;
      found[data.upgrades[was]?.[now] ?? "unknown"].push({ id: cellId(row, now ? b : a), name: row.name, step, was, now });
    });
  }
  return found;
}

function findings(title, items, open = true) {
  const gravest = items.toSorted((a, b) => (b.now === "mismatch") - (a.now === "mismatch"));
  const list = () => el("ul", { class: "findings" }, gravest.map(({ id, name, step, was, now }) =>
    el("li", {}, was !== null && [mark(was), "→"], mark(now), el("a", { href: amended({ cell: id }) }, name),
      el("small", {}, `${step}: ${WORDS[now] ?? "not run"}. ${titleOf(name)}`))));
  const node = el("details", {
    open: open && items.length > 0, ontoggle: () => node.children.length < 2 && node.append(list()),
  }, el("summary", {}, el("h2", {}, `${title}: ${items.length}`)));
  return node;
}

/** The two releases that were asked for. By default, they are the last two minors. */
function upgradeEnds(params) {
  const finals = data.minors.map(([, places]) => data.releases[places.at(-1)]).filter((release) => /^[\d.]+$/.test(release));
  const usual = finals.length > 1 ? finals : data.releases;
  const known = (release, otherwise) => (data.releases.includes(release) ? release : otherwise);
  return { from: known(params.from, usual.at(-2) ?? usual[0]), to: known(params.to, usual.at(-1)) };
}

function upgradeForm(ends, onchange) {
  const pick = (label, key) => {
    const node = choose(label, key, data.releases.map((r) => [r, r]), (changes) => onchange(Object.assign(ends, changes)));
    node.lastChild.value = ends[key];
    return node;
  };
  return el("form", { class: "filters" }, pick("From", "from"), pick("To", "to"));
}

views.upgrade = async (params) => {
  const { from, to } = upgradeEnds(params);
  const found = compareReleases(from, to);
  const carried = (await chunk("crossed")).filter(({ writer, reader }) => writer === from && reader === to)
    .map((finding) => ({ ...finding, was: null, now: finding.outcome }));
  return { nodes: [
    el("h1", {}, "What does an upgrade change?"),
    upgradeForm({ from, to }, (ends) => (location.hash = amended(ends))),
    el("p", { class: "quiet" }, `Passing on both: ${counted(found.still_passes.length, "step")}. `,
      "These are our cases. For your own models, run ", el("code", {}, `tfmatrix check MODEL --baseline ${from} --tf ${to}`), "."),
    findings("Breaks", found.new_failure),
    carried.length > 0 && findings(`Saved by ${from}, fails on ${to}`, carried),
    findings("Fixed", found.fix), findings("Fails another way", found.changed_outcome),
    findings("Fails on both", found.still_fails, false), findings("Not measured on one or both", found.unknown, false),
    legend(),
  ] };
};
