// One mark for many steps, devices and patches. It never shows a pass beside a failure.
"use strict";

/** The gravest first. A fault of ours hides a pass, since the step that it cost might have failed. */
const GRAVITY = ["mismatch", "crash", "error", "timeout", "out_of_memory", "flaky", "differs", "refuses", "broken", "ok", "unavailable", "blocked", "unsupported"];
const isNightly = (release) => release.includes(".dev") && !release.includes("+");

/** The gravest outcome that some rows have on one release, in one step or in all. */
function markOf(rows, place, only) {
  let found;
  for (const row of rows) {
    const code = row.cells[place];
    for (let i = 0; code && i < row.steps.length; i++) {
      const outcome = data.outcomes[code[i]];
      // That a model was saved says nothing about the steps after it.
      const trivial = outcome === "ok" && row.steps[i] === "save" && row.steps.length > 1 && !only;
      if (!outcome || trivial || (only && row.steps[i] !== only)) continue;
      if (!found || GRAVITY.indexOf(outcome) < GRAVITY.indexOf(found.outcome)) found = { outcome, row, place };
    }
  }
  return found;
}

/** The steps that fail on another release, and that no row which fails there has measured on this one. */
function untriedSteps(rows, place, only) {
  const outcome = (row, step, at) => data.outcomes[row.cells[at][row.steps.indexOf(step)]];
  const steps = only ? [only] : [...new Set(rows.flatMap((row) => row.steps))];
  return steps.filter((step) => data.releases.some((_, other) => {
    const failing = rows.filter((row) => failed(outcome(row, step, other)));
    return failing.length > 0 && !failing.some((row) => measured(outcome(row, step, place)));
  }));
}

/** The mark of a minor's newest patch in the run. `others` names the patches that differ. */
function minorMark(rows, places, only) {
  const marks = places.map((place) => markOf(rows, place, only)).filter(Boolean);
  const shown = marks.at(-1);
  if (!shown) return undefined;
  const others = marks.filter((one) => measured(one.outcome) && one.outcome !== shown.outcome);
  return {
    ...shown,
    others: others.map((one) => data.releases[one.place]).join(", "),
    // Beside a failure, a plain pass would read as a fix.
    untried: shown.outcome === "ok" ? untriedSteps(rows, shown.place, only).join(", ") : "",
    surprise: rows.some((row) => places.some((place) => row.cells[place].endsWith("!"))),
    said: stepsOf(shown.row, shown.place).filter(([, outcome]) => outcome).map(([step, outcome]) => `${step}: ${WORDS[outcome]}`),
  };
}

/** Whether some step changes between releases, or else whether all pass. */
function courseOf(rows, only) {
  let course = "unmeasured";
  for (const row of rows) {
    for (const [i, step] of row.steps.entries()) {
      if (only && step !== only) continue;
      const seen = [...new Set(row.cells.map((code) => data.outcomes[code[i]]))].filter(measured);
      // The releases of a runtime are rows, and a change between them counts too.
      const along = row === rows.find((one) => one.steps.includes(step)) && Object.keys(row.runtimes).length > 0 && data.releases.some((_, place) => new Set(rows.filter((other) => other.device === row.device)
        .map((other) => data.outcomes[other.cells[place][other.steps.indexOf(step)]]).filter(measured)).size > 1);
      if (seen.length > 1 || along) return "changing";
      if (seen.some(failed)) course = "failing";
      else if (seen.length && course !== "failing" && (step !== "save" || only || row.steps.length === 1)) course = "passing";
    }
  }
  return course;
}

/**
 * Some releases in words, as in "2.4.4 to 2.9.3, 2.12.1". A span passes over a patch on which the
 * rows did not run the step, but not over a whole minor.
 */
function spans(releases, rows, step) {
  const places = releases.map((release) => data.releases.indexOf(release));
  const ran = (place) => places.includes(place) || measured(markOf(rows, place, step)?.outcome);
  const line = data.minors.flatMap(([, patches]) => (patches.some(ran) ? patches.filter(ran) : patches));
  return [...Map.groupBy(places, (place, i) => line.indexOf(place) - i).values()]
    .map((run) => [...new Set([run[0], run.at(-1)])].map((place) => data.releases[place]).join(" to ")).join(", ");
}
