// A case's page: its story, who reads whose model, its history and its source.
"use strict";

const cellStrip = (cell) => cell && strip(cell.id, cell.steps.map((step) => [step.step, step.outcome]),
  data.surprises.includes(cell.verdict));

const ranOn = (cell) => [cell.device, runtimeWords(cell.runtimes)].filter(Boolean).join(", ");

const kerasesOf = (cells) => [...new Set(cells.map((cell) => cell.runtimes.keras))].sort(byRelease);

/** Which release of Keras reads whose file, for one release of TensorFlow and one device. */
function kerasGrid(cells) {
  const [{ reader, device }] = cells, readers = kerasesOf(cells);
  const source = ({ writer, runtimes: { writer_keras: keras } }) => [writer !== reader && `TensorFlow ${writer}`,
    keras && `Keras ${keras}`].filter(Boolean).join(" with ") || "itself";
  const writers = [...Map.groupBy(cells, source)].sort(([a], [b]) => byRelease(a, b));
  const where = `on ${reader}${device === data.device ? "" : ` and ${device}`}`;
  return [
    el("h2", {}, `Keras writer × reader ${where}`), stepsNamed(cells),
    table(`Keras writer by reader ${where}`, ["saved by", ...readers], writers.map(([writer, some]) =>
      [writer, ...readers.map((keras) => cellStrip(some.find((cell) => cell.runtimes.keras === keras)))]), "newest"),
  ];
}

/** A sentence for each way in which the cells of a Keras grid fail. */
function kerasStories(cells) {
  const failures = cells.flatMap((cell) => cell.steps.filter((step) => failed(step.outcome)).map((step) => ({ cell, step })));
  const told = ({ step }) => JSON.stringify([step.step, step.outcome,
    step.reason ?? (step.verdict === "unpromised" ? "Keras does not promise to read the files of a later minor." : "")]);
  const stories = [...Map.groupBy(failures, told)].map(([words, some]) => {
    const [step, outcome, reason] = JSON.parse(words), readers = kerasesOf(some.map(({ cell }) => cell));
    const span = readers.length > 3 ? `${readers.length} releases of Keras from ${readers[0]} to ${readers.at(-1)}` : `Keras ${readers.join(", ")}`;
    return el("p", { class: "answer" }, mark(outcome), ` ${step}: ${WORDS[outcome]} on ${span}. `, prose(reason));
  });
  return stories.length ? stories : el("p", { class: "answer" }, `No step fails, on ${counted(kerasesOf(cells).length, "release")} of Keras.`);
}

const stepsNamed = (cells) => el("p", { class: "quiet" },
  `The steps, in order: ${[...new Set(cells.flatMap((cell) => cell.steps.map((step) => step.step)))].join(", ")}.`);

/** A table of strips, without the readers on which nothing was measured. */
function byReader(label, corner, lines) {
  const found = lines.flatMap(([, cells]) => cells);
  const ran = found.filter((cell) => cell.steps.some((step) => step.step !== "save" && measured(step.outcome)));
  const readers = [...new Set((ran.length ? ran : found).map((cell) => cell.reader))].sort(byVersion);
  const rows = lines.map(([name, cells]) => [name, ...readers.map((reader) => {
    const cell = cells.find((one) => one.reader === reader);
    return [cellStrip(cell), cell?.notes.includes("breach") && el("small", { class: "breach" }, "breach")];
  })]);
  return [
    stepsNamed(found),
    table(label, [corner, ...readers.map(releaseHeading)], rows, "newest"),
  ];
}

const withStepsOf = (model, cell) => ({ ...cell, steps: cell.steps.filter(({ step }) => model.steps.some((one) => one.step === step)) });

const inKerasGrid = ({ via, runtimes }) => runtimes.keras && !via && Object.keys(runtimes).every((line) => line.endsWith("keras"));

function grids(cells) {
  const sort = (cell) => (inKerasGrid(cell) ? "keras" : cell.writer !== cell.reader || cell.via ? "others" : "own");
  const { own = [], others = [], keras = [] } = Object.groupBy(cells, sort);
  const pairs = [...Map.groupBy(others.toSorted((a, b) => byVersion(a.writer, b.writer)), (cell) => cell.device)];
  const source = (cell) => [cell.writer + (cell.via ? ` via ${cell.via}` : ""), runtimeWords(cell.runtimes)].filter(Boolean).join(", read with ");
  return [
    own.length > 0 && [el("h2", {}, "Each release's own model"),
      byReader("Device by release", "device", [...Map.groupBy(own, ranOn)])],
    [...Map.groupBy(keras, (cell) => `${cell.reader} ${cell.device}`).values()].map(kerasGrid),
    pairs.map(([device, found]) => [
      el("h2", {}, "Writer × reader", device !== data.device && ` on ${device}`),
      byReader(`Writer by reader on ${device}`, "saved by",
        [...Map.groupBy(found, source)].map(([writer, some]) =>
          [writer, [...some, ...own.filter((cell) => cell.writer === writer && cell.device === device).map((cell) => withStepsOf(some[0], cell))]])),
    ]),
  ];
}

function historyItems(changes) {
  const course = ({ before, after }) => `${WORDS[before?.outcome] ?? "not run"} → ${WORDS[after.outcome]}`;
  return [...Map.groupBy(changes, (one) => `${one.when} ${one.step} ${one.kind} ${course(one)}`).values()].map((alike) => {
    const [first] = alike, releases = [...new Set(alike.map((one) => one.after.release))].sort(byRelease);
    return el("li", {}, mark(first.after.outcome), el("div", {}, el("time", {}, first.when.slice(0, 10)),
      ` ${first.step} on ${releases.join(", ")}: ${course(first)} `, el("small", {}, first.kind.replaceAll("_", " "))));
  });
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
  const keras = found.cells.filter(inKerasGrid);
  const told = found.stories.filter(([[, , via, runtimes]]) => !inKerasGrid({ via, runtimes: Object.fromEntries(runtimes) }));
  const alike = Map.groupBy(told, ([[device, writer], sentences]) => JSON.stringify([device, writer, sentences]));
  const stories = [...alike.values()].map((same) => {
    const [[[device, writer], sentences]] = same;
    const runtimes = same.map(([line]) => runtimeWords(Object.fromEntries(line[3]))).filter(Boolean).join("; ");
    return sentences.map((sentence) => el("p", { class: "answer" }, device !== data.device && `On ${device}: `, runtimes && `With ${runtimes}: `,
      writer ? `Saved by ${writer}: ` : crossed.length > 0 && "With each release's own model: ", sentence));
  });
  if (keras.length) stories.push(kerasStories(keras));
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
    found.history.length ? el("ul", { class: "findings changes" }, historyItems(found.history))
      : el("p", { class: "quiet" }, "No published run has seen it change."),
    siblings.length > 0 && el("details", {}, el("summary", {}, counted(siblings.length, "other variant")),
      el("ul", { class: "findings" }, siblings.map((other) => el("li", {}, caseLink(other))))),
    Object.keys(source).length > 0 && el("h2", {}, "Source"),
    Object.entries(source).map(([file, text], i) =>
      el("details", { open: i === 0 }, el("summary", {}, file), el("pre", { tabindex: 0 }, text))),
  ] };
};
