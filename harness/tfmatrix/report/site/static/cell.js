// One cell, over whichever view is open.
"use strict";

const dialog = document.getElementById("cell");
const NOTES = {
  outdated: "An earlier version of tfmatrix's jobs measured this cell. It is among the first to be measured again.",
  breach: "This breaks TensorFlow's promise that a later release loads an earlier one's model.",
  inherited: "The reader fails in the same way with a model of its own.",
  compiled_only: "It compiled, but this machine could not run it.",
  nothing_compared: "It ran, but no answer could be compared.",
  missing: "No result arrived for this cell.",
};

dialog.addEventListener("close", () => {
  if (place().params.cell && !dialog.open) location.hash = amended({ cell: "" });
});
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

async function showCell(id) {
  if (!id) return dialog.close();
  let body;
  try {
    body = await cellBody(id);
  } catch (error) {
    body = el("p", {}, error.message);
  }
  if (place().params.cell !== id) return;
  dialog.replaceChildren(el("div", {},
    el("button", { class: "close", "aria-label": "Close", onclick: () => dialog.close() }, "×"),
    el("h2", { id: "cell-title" }, id), body));
  if (!dialog.open) dialog.showModal();
}

async function cellBody(id) {
  const name = data.endings.filter((ending) => id.endsWith(ending)).map((ending) => id.slice(0, -ending.length))
    .flatMap((stem) => [stem, `${stem}]`]).find((start) => Object.hasOwn(data.variants, start));
  const cells = name === undefined ? [] : (await detailsOf(name)).cells;
  const cell = cells.find((found) => found.id === id);
  if (!cell) throw new Error("This run has no such cell. Its release may have been replaced by a newer one.");
  const environments = await chunk("environments");
  return [
    el("p", {}, caseLink(name, prose(titleOf(name) || name))),
    el("p", { class: "quiet" }, `Verdict: ${cell.verdict}. Saved by ${cell.writer}`,
      cell.via && `, re-saved by ${cell.via}`, `, read by ${cell.reader} on ${cell.device}.`,
      cell.reference && ` Reference: ${cell.reference}.`,
      cell.measured && ` Measured on ${cell.measured.slice(0, 10)} at ${cell.measured.slice(11, 16)} UTC.`),
    cell.not_checked && el("p", {}, `Not checked: ${cell.not_checked}`),
    cell.notes.map((note) => NOTES[note] && el("p", { class: "answer" }, NOTES[note])),
    el("ol", { class: "steps" }, cell.steps.map(stepBody)),
    neighbours(cell, cells),
    el("h3", {}, "Run it again"), el("pre", { class: "command" }, cell.rerun),
    cell.environments.length > 0 && el("h3", {}, "Environments"),
    cell.environments.map((key) => environments[key] && environmentBody(environments[key])),
  ];
}

/** The same model on the minor's other patches, and on other devices. */
function neighbours(cell, cells) {
  const patches = data.minors.map(([, places]) => places.map((i) => data.releases[i])).find((some) => some.includes(cell.reader));
  const source = (one) => `${one.writer === one.reader ? "" : one.writer} ${one.via} ${one.runtimes.writer_keras}`;
  const alike = cells.filter((one) => patches.includes(one.reader) && source(one) === source(cell));
  return alike.length > 1 && [
    el("h3", {}, "Patches and devices"),
    byReader("Device by patch", "device", [...Map.groupBy(alike, ranOn)]),
  ];
}

function stepBody(step) {
  const facts = [
    step.phase && `in ${step.phase}`, step.signal, step.source && `from ${step.source}`,
    step.verdict !== "pass" && step.verdict, step.cached && failed(step.outcome) && "cached",
    step.drift !== undefined && `drift ${Number(step.drift.toPrecision(2))}`,
    step.counts && Object.entries(step.counts).map(([outcome, count]) => `${count} × ${outcome}`).join(", "),
    step.seconds !== null && `${step.seconds.toFixed(1)} s`,
    step.computed_on && `on ${step.computed_on.join(", ")}`,
    step.megabytes && `${step.megabytes} MB`,
  ].filter(Boolean);
  return el("li", {},
    el("div", {}, mark(step.outcome), el("b", {}, step.step), WORDS[step.outcome],
      el("small", {}, facts.join(" · ")), step.log && el("a", { href: step.log }, "log")),
    step.message && el("pre", { class: "message" }, step.message),
    step.expected && step.verdict !== "known" && el("p", {}, `Expected: ${step.expected}`),
    step.reason && el("p", {}, prose(step.reason)),
    step.tail && el("details", {}, el("summary", {}, "The end of the log"), el("pre", { tabindex: 0 }, step.tail)));
}

function environmentBody(env) {
  const facts = [env.backend, env.python && `Python ${env.python}`, env.protobuf && `protobuf: ${env.protobuf}`, env.image];
  const packages = Object.entries(env.packages).map((pair) => pair.join("=="));
  return el("details", {}, el("summary", {}, env.name, " ", el("small", {}, facts.filter(Boolean).join(" · "))),
    env.lock && el("p", {}, el("a", { href: env.lock }, "The lock, with hashes")),
    el("pre", { tabindex: 0 }, packages.join("\n") || "This build came as it is, without a lock."));
}
