// A case's page: its story, who reads whose model, its history and its source.
"use strict";

const cellStrip = (cell) => cell && strip(cell.id, cell.steps.map((step) => [step.step, step.outcome]),
  data.surprises.includes(cell.verdict));

const ranOn = (cell) => [cell.device, runtimeWords(cell.runtimes)].filter(Boolean).join(", ");

/** Which release of Keras reads whose file, for one release of TensorFlow. */
function kerasGrid(cells) {
  const readers = [...new Set(cells.map((cell) => cell.runtimes.keras))].sort(byRelease);
  const writers = [...Map.groupBy(cells, (cell) => cell.runtimes.writer_keras)].sort(([a], [b]) => byRelease(a, b));
  return [
    el("h2", {}, `Keras writer × reader on ${cells[0].reader}`),
    table(`Keras writer by reader on ${cells[0].reader}`, ["saved by", ...readers], writers.map(([writer, some]) =>
      [writer, ...readers.map((reader) => cellStrip(some.find((cell) => cell.runtimes.keras === reader)))]), "newest"),
  ];
}

/** A table of strips, without the readers on which nothing was measured. */
function byReader(label, corner, lines) {
  const found = lines.flatMap(([, cells]) => cells);
  const ran = found.filter((cell) => cell.steps.some((step) => step.step !== "save" && measured(step.outcome)));
  const readers = [...new Set((ran.length ? ran : found).map((cell) => cell.reader))].sort(byVersion);
  const steps = [...new Set(found.flatMap((cell) => cell.steps.map((step) => step.step)))];
  const rows = lines.map(([name, cells]) => [name, ...readers.map((reader) => {
    const cell = cells.find((one) => one.reader === reader);
    return [cellStrip(cell), cell?.notes.includes("breach") && el("small", { class: "breach" }, "breach")];
  })]);
  return [
    el("p", { class: "quiet" }, `The steps, in order: ${steps.join(", ")}.`),
    table(label, [corner, ...readers.map(releaseHeading)], rows, "newest"),
  ];
}

const withStepsOf = (model, cell) => ({ ...cell, steps: cell.steps.filter(({ step }) => model.steps.some((one) => one.step === step)) });

function grids(cells) {
  const sort = (cell) => (cell.writer !== cell.reader || cell.via ? "others" : cell.runtimes.keras && cell.runtimes.writer_keras ? "keras" : "own");
  const { own = [], others = [], keras = [] } = Object.groupBy(cells, sort);
  const pairs = [...Map.groupBy(others.toSorted((a, b) => byVersion(a.writer, b.writer)), (cell) => cell.device)];
  const source = (cell) => [cell.writer + (cell.via ? ` via ${cell.via}` : ""), runtimeWords(cell.runtimes)].filter(Boolean).join(", read with ");
  return [
    own.length > 0 && [el("h2", {}, "Each release's own model"),
      byReader("Device by release", "device", [...Map.groupBy(own, ranOn)])],
    [...Map.groupBy(keras, (cell) => cell.reader).values()].map(kerasGrid),
    pairs.map(([device, found]) => [
      el("h2", {}, "Writer × reader", device !== data.device && ` on ${device}`),
      byReader(`Writer by reader on ${device}`, "saved by",
        [...Map.groupBy(found, source)].map(([writer, some]) =>
          [writer, [...some, ...own.filter((cell) => cell.writer === writer && cell.device === device).map((cell) => withStepsOf(some[0], cell))]])),
    ]),
  ];
}

function changeItem(change) {
  return el("li", {}, mark(change.after.outcome), el("time", {}, change.when.slice(0, 10)),
    `${change.step} on ${change.after.release}: ${WORDS[change.before?.outcome] ?? "not run"} → ${WORDS[change.after.outcome]}`,
    el("small", {}, change.kind.replaceAll("_", " ")));
}

views.case = async ({ name }) => {
  if (!Object.hasOwn(data.variants, name)) return { nodes: [el("h1", {}, "This run has no such case")] };
  const variant = data.variants[name];
  const about = data.cases[variant.case] ?? { title: name, links: [] };
  const [found, source] = await Promise.all([detailsOf(name), about.source ? chunk(about.source) : {}]);
  const siblings = Object.keys(data.variants).filter((other) => other !== name && data.variants[other].case === variant.case);
  const crossed = found.cells.filter((cell) => cell.writer !== cell.reader);
  const breaches = crossed.filter((cell) => cell.notes.includes("breach"));
  const listed = (key) => [...new Set(breaches.map((cell) => cell[key]))].sort(byVersion).join(", ");
  // A grid of Keras has a story for each square, and the grid tells them better.
  const told = found.stories.filter(([[, , , runtimes]]) => !runtimes.some(([line]) => line === "writer_keras"));
  const alike = Map.groupBy(told, ([[device, writer], sentences]) => JSON.stringify([device, writer, sentences]));
  const stories = [...alike.values()].map((same) => {
    const [[[device, writer], sentences]] = same;
    const runtimes = same.map(([line]) => runtimeWords(Object.fromEntries(line[3]))).filter(Boolean).join("; ");
    return sentences.map((sentence) => el("p", { class: "answer" }, device !== data.device && `On ${device}: `, runtimes && `With ${runtimes}: `,
      writer ? `Saved by ${writer}: ` : crossed.length > 0 && "With each release's own model: ", sentence));
  });
  if (breaches.length) {
    stories.push(el("p", { class: "answer" },
      `Against TensorFlow's promise, models saved by ${listed("writer")} fail on ${listed("reader")}.`));
  }
  return { nodes: [
    el("h1", {}, prose(about.title)), el("p", { class: "quiet" }, name), stories,
    about.links.length > 0 && el("ul", { class: "findings" }, about.links.map((url) => el("li", {}, outsideLink(url)))),
    grids(found.cells), legend(),
    data.backported.includes(name) && [el("h2", {}, "Backports"), ledgerPicture(await chunk("ledger"), name)],
    el("h2", {}, "History"),
    found.history.length ? el("ul", { class: "findings" }, found.history.map(changeItem))
      : el("p", { class: "quiet" }, "No published run has seen it change."),
    siblings.length > 0 && el("details", {}, el("summary", {}, counted(siblings.length, "other variant")),
      el("ul", { class: "findings" }, siblings.map((other) => el("li", {}, caseLink(other))))),
    Object.keys(source).length > 0 && el("h2", {}, "Source"),
    Object.entries(source).map(([file, text], i) =>
      el("details", { open: i === 0 }, el("summary", {}, file), el("pre", { tabindex: 0 }, text))),
  ] };
};
