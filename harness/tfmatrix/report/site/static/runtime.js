// TensorFlow × a runtime that is not TensorFlow's: how far each model gets, by phase.
"use strict";

/** Of more models than this, only those that fail are listed. */
const FEW_MODELS = 100;

for (const step of Object.keys(data.runtimes)) views[step] = async () => runtimeView(await chunk(`runtime-${step}`));

/** One mark for each way in which a model's cells end. Where they differ, each names its devices. */
function phaseMarks(cells) {
  const endings = [...Map.groupBy(cells, (cell) => `${cell.outcome} ${failed(cell.outcome) && cell.phase}`).values()];
  return endings.map((alike) => {
    const [cell] = alike;
    return el("a", { class: "phase", href: amended({ cell: cell.id }), "aria-label": `${cell.id}: ${WORDS[cell.outcome]}` },
      mark(cell.outcome), failed(cell.outcome) && cell.phase,
      endings.length > 1 && el("small", {}, [...new Set(alike.map((one) => one.device))].join(", ")));
  });
}

function runtimeView(runtime) {
  const title = el("h1", {}, `How far does a model get into ${runtime.title}?`);
  const cells = runtime.cells.map((cell) => ({ ...cell, column: `${cell.reader} ${cell.release}` }));
  const every = [...Map.groupBy(cells, (cell) => cell.column).values()];
  const ran = every.filter((found) => found.some((cell) => measured(cell.outcome)));
  const columns = (ran.length ? ran : every)
    .sort(([a], [b]) => byVersion(a.reader, b.reader) || byRelease(a.release, b.release));
  const heading = (first) => [first, ...columns.map(([cell]) => [releaseHeading(cell.reader), el("small", {}, `${runtime.title} ${cell.release}`)])];
  const differs = (cell) => failed(cell.outcome) && (["mismatch", "differs"].includes(cell.outcome) || cell.phase === "compare");
  const stages = [
    ["runs and matches", "ok", (cell) => cell.outcome === "ok"],
    ...runtime.phases.map((phase) =>
      [`fails to ${phase}`, "error", (cell) => failed(cell.outcome) && !differs(cell) && cell.phase === phase]),
    ["wrong answer", "mismatch", (cell) => cell.outcome !== "differs" && differs(cell)],
    ...(cells.some((cell) => cell.outcome === "differs") ? [[WORDS.differs, "differs", (cell) => cell.outcome === "differs"]] : []),
    ["not measured", "unsupported", (cell) => !measured(cell.outcome)],
  ];
  // Two runs may have measured the same model, one by the runtime's release and one by default.
  const models = (found) => new Set(found.map((cell) => `${cell.name} ${cell.device}`)).size;
  const totals = stages.map(([words, outcome, fits]) => [[mark(outcome), " ", words],
    ...columns.map((found) => models(found.filter(fits)) || el("span", { class: "quiet" }, "0"))]);
  const several = new Set(cells.map((cell) => cell.reader)).size < columns.length;
  const few = several && new Set(cells.map((cell) => cell.name)).size <= FEW_MODELS;
  const shown = [...Map.groupBy(cells, (cell) => cell.name)].filter(([, found]) => few || found.some((cell) => failed(cell.outcome)));
  const rows = shown.map(([name, found]) => [caseLink(name), ...columns.map(([first]) =>
    phaseMarks(found.filter((cell) => cell.column === first.column)))]);
  return { nodes: [
    title, table("Cells by phase", heading("TensorFlow"), totals, "newest"),
    rows.length > 0 && [el("h2", {}, few ? "Each model" : "Models that fail somewhere"), table(few ? "Models" : "Failing models", heading("case"), rows, "newest")],
    legend(),
  ] };
}
