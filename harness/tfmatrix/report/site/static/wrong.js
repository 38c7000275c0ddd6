// The steps that ran without complaint, and gave something else than they should, by their causes.
"use strict";

const MOST_WRONG_ANSWERS = 300;
const MOST_ROWS_NAMED = 6;
/** The first two are wrong answers. The others are shown apart, and are never counted as such. */
const KINDS = {
  ordinary: "Wrong on ordinary inputs", extreme: "Wrong on very large, very small or empty inputs",
  nonfinite: "Not counted: NaN, infinity and the sign of zero", intended: "Not counted: documented or intended",
  other: "Not counted: signatures, files and memory",
};

function wrongTotal() {
  const { ordinary = 0, extreme = 0 } = data.causes;
  return `${counted(ordinary + extreme, "distinct wrong answer")}: ${ordinary} on ordinary inputs and ${extreme} on extreme ones.`;
}

function reportDraft({ install, python, processor, script, prints, varies, right, first }, reason) {
  const needs = [install.join(" "), python && `Python ${python}`, processor && `the processor ${processor}`].filter(Boolean);
  const text = [reason, `First bad release: ${first}.`, `With ${needs.join(" and ")}, this script`, `\`\`\`python\n${script}\`\`\``,
    `prints \`${prints}\`${varies ? ", or other bytes" : ""}. The right answer is \`${right}\`.`];
  return el("details", {}, el("summary", {}, "The draft of a report"), el("pre", { tabindex: 0 }, text.join("\n\n")));
}

function wrongAnswer(one) {
  const [name] = one.rows;
  const where = [one.writers.length > 0 && `when saved by ${one.writers.join(", ")}`,
    one.devices.every((device) => device !== data.device) && `on ${one.devices.join(", ")}`].filter(Boolean);
  const releases = one.releases ? `${one.owner} ${one.releases.join(", ")}` : spans(one.readers, one.rows.flatMap(rowsOf), one.steps[0]);
  const more = one.rows.length - MOST_ROWS_NAMED;
  const facts = [
    ["Step", one.steps.join(", ")],
    ["Releases", [releases, ...where].join("; ")],
    one.got && ["Got", [el("code", {}, one.got), el("small", {}, ` on ${one.release}`)]],
    one.expected && [one.reference === "writer" ? "Plain call" : "Right", el("code", {}, one.expected)],
    ["Difference", [one.message, " ", el("a", { href: amended({ cell: one.id }) }, "Open the cell")]],
    ["Seen in", [one.rows.slice(0, MOST_ROWS_NAMED).map((row, i) => [i > 0 && "; ", caseLink(row, labelsOf(row) || row)]), more > 0 && `; and ${more} more`]],
    one.links.length > 0 && ["Reported", one.links.map((url, i) => [i > 0 && ", ", outsideLink(url, url.split("/").slice(-2).join("/"))])],
  ].filter(Boolean);
  return el("section", { class: "wrong" },
    el("h3", {}, one.owner && el("span", { class: "quiet" }, `${one.owner}: `), prose(one.reason || titleOf(name) || name)),
    el("dl", {}, facts.map(([term, said]) => [el("dt", {}, term), el("dd", {}, said)])),
    el("pre", { class: "command" }, one.rerun), one.draft && reportDraft(one.draft, one.reason));
}

views.wrong = async (params) => {
  const every = await chunk("wrong");
  const result = el("div", {});
  const status = el("p", { class: "quiet", role: "status" });
  const show = ({ q, step, release, kind, owner }) => {
    const found = every.filter((one) => (!step || one.steps.includes(step)) && (!release || one.readers.includes(release))
      && (!kind || one.kind === kind) && (!owner || (one.owner ?? "TensorFlow") === owner)
      && fitsSearch(`${one.cause} ${one.rows.join(" ")} ${titleOf(one.rows[0])} ${one.reason ?? ""}`, q));
    const first = found.length > MOST_WRONG_ANSWERS ? `The first ${MOST_WRONG_ANSWERS} of ` : "";
    status.textContent = found.length ? `${first}${counted(found.length, "cause")}.` : "No wrong answer fits these filters.";
    result.replaceChildren(el("div", {}, [...Map.groupBy(found.slice(0, MOST_WRONG_ANSWERS), (one) => one.kind)].map(([sort, some]) =>
      [el("h2", {}, `${KINDS[sort]}: ${found.filter((one) => one.kind === sort).length}`), some.map(wrongAnswer)])));
  };
  const { form, update } = filters(params, show, (change) => [
    searchBox("A case, an op or a cause", change),
    choose("Kind", "kind", anyOf(every.map((one) => one.kind)), change),
    choose("Whose", "owner", anyOf(every.map((one) => one.owner ?? "TensorFlow")), change),
    choose("Step", "step", anyOf(every.flatMap((one) => one.steps)), change), choose("Release", "release", anyOf(data.releases), change)]);
  return { update, nodes: [
    el("h1", {}, "Which releases give wrong answers in silence?"),
    el("p", { class: "answer" }, wrongTotal()),
    el("p", { class: "quiet" }, "A wrong answer is a wrong value or shape, with no error, for finite inputs. ",
      "Each cause counts once, however many rows and steps show it. A span of releases covers each minor in it, but not each patch."),
    form, status, result] };
};
