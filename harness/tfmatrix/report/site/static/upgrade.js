// Pick two releases, and see what breaks and what is fixed.
"use strict";

const KERASES = [...new Set(data.rows.map((row) => row.runtimes.keras).filter(Boolean))].sort(byRelease);
const sideWords = (release, keras) => release + (keras ? ` with Keras ${keras}` : "");

/** The rows that stand for a side, by what pairs them with the other side's. Those that name its Keras come last, and win. */
function rowsOfSide(keras) {
  const fits = (runtimes) => readsItsOwnKeras(runtimes) && (!runtimes.keras || runtimes.keras === keras);
  const key = ({ name, device, writer, via, runtimes: { keras: _, writer_keras: __, ...rest } }) => JSON.stringify([name, device, writer, via, rest]);
  const named = (row) => Number(Boolean(row.runtimes.keras));
  return new Map(data.rows.filter((row) => fits(row.runtimes)).sort((a, b) => named(a) - named(b)).map((row) => [key(row), row]));
}

/** A variant's steps that change in one way are one finding. */
function compareReleases({ from, to, from_keras, to_keras }) {
  const [a, b] = [data.releases.indexOf(from), data.releases.indexOf(to)];
  const olds = rowsOfSide(from_keras), news = from_keras === to_keras ? olds : rowsOfSide(to_keras);
  const found = { new_failure: [], fix: [], changed_outcome: [], still_fails: [], still_passes: [], unknown: [] };
  for (const [key, row] of news) {
    const old = olds.get(key) ?? { steps: [], cells: [] };
    // What runs on one release of TensorFlow alone says nothing about an upgrade of that.
    if (!row.runtimes.keras && row.cells.filter(Boolean).length < 2) continue;
    if (from === to && !row.runtimes.keras && !old.runtimes?.keras) continue;
    const before = Object.fromEntries(old.cells[a] ? stepsOf(old, a) : []);
    const steps = stepsOf(row, b).map(([step, now]) => ({ step, was: before[step], now })).filter(({ was, now }) => measured(was) || measured(now));
    const changes = Object.groupBy(steps, ({ was, now }) => data.upgrades[was]?.[now] ?? "unknown");
    if (Object.keys(changes).length > 1) delete changes.still_passes;
    if (changes.unknown && steps.some(({ step, was, now }) => step !== "save" && measured(was) && measured(now))) {
      delete changes.unknown;
      if (!Object.keys(changes).length) changes.still_passes = steps.filter(({ was, now }) => was === now);
    }
    for (const [change, some] of Object.entries(changes)) {
      const [{ was, now }] = some.toSorted((one, other) => GRAVITY.indexOf(one.now) - GRAVITY.indexOf(other.now));
      found[change].push({ id: now ? cellId(row, b) : cellId(old, a), name: row.name, step: some.map((one) => one.step).join(", "), was, now, device: row.device });
    }
  }
  // Another device adds to the list only where the usual one has no such change, and never where it was merely not measured.
  const once = (items) => [...Map.groupBy(items, (one) => one.name).values()].map((some) => some.find((one) => one.device === data.device) ?? some[0]);
  found.unknown = found.unknown.filter((one) => one.device === data.device);
  return Object.fromEntries(Object.entries(found).map(([change, items]) => [change, once(items)]));
}

function findings(title, items, open = true) {
  const gravest = items.toSorted((a, b) => (b.now === "mismatch") - (a.now === "mismatch"));
  const list = () => el("ul", { class: "findings" }, gravest.map(({ id, name, step, was, now, device = data.device }) =>
    el("li", {}, was !== null && [mark(was), "→"], mark(now), el("a", { href: amended({ cell: id }) }, name),
      el("small", {}, `${step}: ${WORDS[now] ?? "not run"}${device === data.device ? "" : ` on ${device}`}. `, prose(titleOf(name))))));
  const node = el("details", {
    open: open && items.length > 0, ontoggle: () => node.children.length < 2 && node.append(list()),
  }, el("summary", {}, el("h2", {}, `${title}: ${items.length}`)));
  return node;
}

/** The two sides that were asked for. By default, they are the last minor and the latest before it with which it shares most rows. */
function upgradeEnds(params) {
  const finals = data.minors.map(([, places]) => data.releases[places.at(-1)]).filter((release) => /^[\d.]+$/.test(release));
  const usual = finals.length > 1 ? finals : data.releases;
  const known = (release) => (data.releases.includes(release) ? release : undefined);
  const keras = (release) => (KERASES.includes(release) ? release : "");
  const ends = { to: known(params.to) ?? usual.at(-1), from_keras: keras(params.from_keras), to_keras: keras(params.to_keras) };
  const earlier = usual.filter((release) => release !== usual.at(-1));
  const mostlyMeasured = (from) => {
    const { unknown, ...rest } = compareReleases({ ...ends, from });
    return unknown.length <= Object.values(rest).flat().length;
  };
  return { from: known(params.from) ?? earlier.findLast(mostlyMeasured) ?? earlier.at(-1) ?? ends.to, ...ends };
}

function upgradeForm(ends, onchange, withKeras) {
  const pick = (label, key, options) => {
    const node = choose(label, key, options, (changes) => onchange(Object.assign(ends, changes)));
    node.lastChild.value = ends[key];
    return node;
  };
  const side = (label, key) => [pick(label, key, data.releases.map((one) => [one, one])),
    withKeras && KERASES.length > 0 && pick(`Keras ${key === "from" ? "before" : "after"}`, `${key}_keras`, [["", "its own"], ...KERASES.map((one) => [one, one])])];
  return el("form", { class: "filters" }, side("From", "from"), side("To", "to"));
}

views.upgrade = async (params) => {
  const ends = upgradeEnds(params);
  const { from, to, from_keras, to_keras } = ends;
  const found = compareReleases(ends);
  const crossed = (await chunk("crossed")).filter(({ writer, reader, runtimes }) =>
    writer === from && reader === to && (runtimes.writer_keras ?? "") === from_keras && (runtimes.keras ?? "") === to_keras);
  const carried = [...Map.groupBy(crossed, (one) => one.id).values()]
    .map((some) => ({ ...some[0], step: some.map((one) => one.step).join(", "), was: null, now: some[0].outcome }));
  const command = `tfmatrix check MODEL --baseline ${from} --tf ${to}${to_keras && ` --runtime keras=${to_keras}`}`;
  return { nodes: [
    el("h1", {}, "What does an upgrade change?"),
    upgradeForm(ends, (ends) => (location.hash = amended(ends)), true),
    carried.length > 0 && findings(`Saved by ${sideWords(from, from_keras)}, fails on ${sideWords(to, to_keras)}`, carried),
    findings("Breaks", found.new_failure),
    findings("Fixed", found.fix), findings("Fails another way", found.changed_outcome),
    findings("Fails on both", found.still_fails, false), findings("Measured on one side only", found.unknown, false),
    el("p", { class: "quiet" }, `Passing on both: ${counted(found.still_passes.length, "row")}. A step that ran on one side only is not compared. `,
      "These are our cases. For your own models, run ", el("code", {}, command), "."),
    legend(),
  ] };
};
