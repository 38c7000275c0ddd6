// Does an op work, and since when?
"use strict";

const OP_STEPS = { load: "Plain call", jit_compile: "XLA", tflite: "TFLite", iree: "IREE", onnxruntime: "ONNX Runtime", openvino: "OpenVINO" };
const MOST_OP_ROWS = 100;

const releaseOf = (one) => data.releases[one.place];
const measuredMarks = (rows, step) => data.releases.map((_, place) => markOf(rows, place, step)).filter((one) => measured(one?.outcome));
const markLink = (one, ...said) => el("a", { href: amended({ cell: cellId(one.row, one.place) }) }, mark(one.outcome), el("span", {}, said));

/**
 * The course on the usual device, and then where each other device differs. Those run on few
 * releases, so their failures would read as regressions if they were mixed in.
 */
function opCourses(rows, step) {
  const ran = rows.filter((row) => measuredMarks([row], step).length);
  if (!ran.length) return el("span", { class: "quiet" }, "not measured");
  if (ran.every((row) => Object.keys(row.runtimes).length)) return runtimeCourses(ran, step);
  const usual = ran.find((row) => row.device === data.device) ?? ran[0];
  const differences = ran.flatMap((row) => {
    const differing = measuredMarks([row], step).filter((one) => one.outcome !== markOf([usual], one.place, step)?.outcome);
    return [...Map.groupBy(differing, (one) => one.outcome)].map(([outcome, marks]) =>
      markLink(marks.at(-1), `${WORDS[outcome]} on ${spans(marks.map(releaseOf), [row], step)} with ${row.device}`));
  });
  return [opCourse([usual], step), differences];
}

/** Along a runtime's own releases, on the newest release of TensorFlow that each ran with. */
function runtimeCourses(rows, step) {
  const release = (row) => Object.values(row.runtimes).join(", ");
  const marks = rows.toSorted((a, b) => byRelease(release(b), release(a))).map((row) => measuredMarks([row], step).at(-1));
  return [...Map.groupBy(marks, (one) => one.outcome)].map(([outcome, alike]) =>
    markLink(alike[0], `${WORDS[outcome]} on ${[...new Set(alike.map((one) => release(one.row)))].reverse().join(", ")}`));
}

/** What a step does on the newest release, how far back that goes, and whether a nightly differs. */
function opCourse(rows, step) {
  const seen = measuredMarks(rows, step);
  const newest = seen.findLast((one) => !isNightly(releaseOf(one))) ?? seen.at(-1);
  const upTo = seen.slice(0, seen.indexOf(newest) + 1);
  const before = upTo.findLastIndex((one) => one.outcome !== newest.outcome);
  const span = spans(upTo.slice(before + 1).map(releaseOf), rows, step);
  const others = [upTo[before], seen.at(-1)].filter((one) => one && one.outcome !== newest.outcome)
    .map((one) => `${WORDS[one.outcome]} on ${isNightly(releaseOf(one)) ? "nightly" : releaseOf(one)}`);
  return markLink(newest, `${WORDS[newest.outcome]} on ${span}`, others.length > 0 && el("small", {}, `; ${others.join("; ")}`));
}

views.ops = async (params) => {
  const ops = await chunk("ops");
  const result = el("div", {});
  const status = el("p", { class: "quiet", role: "status" });
  const show = ({ q = "", dtype }) => {
    const exact = (one) => q.toLowerCase().split(/\s+/).includes(one.op.toLowerCase());
    const found = ops.filter((one) => fitsSearch(`${one.op} ${one.dtype}`, q) && (!dtype || one.dtype === dtype))
      .sort((a, b) => exact(b) - exact(a));
    const shown = found.slice(0, MOST_OP_ROWS);
    const ran = Object.keys(OP_STEPS).filter((step) => shown.some((one) => one.names.flatMap(rowsOf).some((row) => row.steps.includes(step))));
    const absent = Object.keys(OP_STEPS).filter((step) => !ran.includes(step)).map((step) => OP_STEPS[step]);
    status.textContent = !found.length ? "No op fits this search, so nothing is known of it here."
      : `${shown.length < found.length ? `The first ${shown.length} of ` : ""}${counted(found.length, "row")}.`
        + (absent.length ? ` Not measured for these: ${absent.join(", ")}.` : "");
    result.replaceChildren(...(found.length ? [table("Ops", ["Op", "Inputs", ...ran.map((step) => OP_STEPS[step])], shown.map((one) => [
      caseLink(one.names[0], [el("b", {}, one.op), ` ${one.dtype}`]),
      el("span", { title: titleOf(one.names[0]) }, one.inputs),
      ...ran.map((step) => opCourses(one.names.flatMap(rowsOf), step))]), "ops")] : []));
  };
  const { form, update } = filters(params, show, (change) => [
    searchBox("An op, as a graph names it", change), choose("Dtype", "dtype", anyOf(ops.map((one) => one.dtype).sort()), change)]);
  return { update, nodes: [
    el("h1", {}, "Does this op work, and since when?"),
    el("p", { class: "quiet" }, "A span of releases covers each minor in it, but not each patch."),
    form, status, result] };
};
