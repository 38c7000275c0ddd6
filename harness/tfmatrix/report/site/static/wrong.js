// The steps that ran without complaint, and gave something else than they should.
"use strict";

const MOST_WRONG_ANSWERS = 100;

function wrongAnswer(one) {
  const labels = labelsOf(one.name);
  const where = [one.writers.length > 0 && `when saved by ${one.writers.join(", ")}`,
    one.devices.some((device) => device !== data.device) && `on ${one.devices.join(", ")}`].filter(Boolean);
  const facts = [
    ["Step", one.step],
    ["Releases", [spans(one.releases, rowsOf(one.name), one.step), ...where].join("; ")],
    one.got && ["Got", [el("code", {}, one.got), el("small", {}, ` on ${one.release}`)]],
    one.expected && [one.reference === "writer" ? "Plain call" : "Right", el("code", {}, one.expected)],
    ["Difference", [one.message, " ", el("a", { href: amended({ cell: one.id }) }, "Open the cell")]],
    one.reason && ["Why", one.reason],
  ].filter(Boolean);
  return el("section", { class: "wrong" },
    el("h2", {}, caseLink(one.name, `${labels && `${labels}: `}${titleOf(one.name) || one.name}`)),
    el("dl", {}, facts.map(([term, said]) => [el("dt", {}, term), el("dd", {}, said)])),
    el("pre", { class: "command" }, one.rerun));
}

views.wrong = async (params) => {
  const every = await chunk("wrong");
  const result = el("div", {});
  const status = el("p", { class: "quiet", role: "status" });
  const show = ({ q, step, release }) => {
    const found = every.filter((one) => (!step || one.step === step) && (!release || one.releases.includes(release))
      && fitsSearch(`${one.name} ${titleOf(one.name)} ${one.reason ?? ""}`, q));
    const first = found.length > MOST_WRONG_ANSWERS ? `The first ${MOST_WRONG_ANSWERS} of ` : "";
    status.textContent = found.length ? `${first}${counted(found.length, "finding")}.` : "No wrong answer fits these filters.";
    result.replaceChildren(...found.slice(0, MOST_WRONG_ANSWERS).map(wrongAnswer));
  };
  const { form, update } = filters(params, show, (change) => [
    searchBox("A case, an op or a cause", change),
    choose("Step", "step", anyOf(every.map((one) => one.step)), change), choose("Release", "release", anyOf(data.releases), change)]);
  return { update, nodes: [
    el("h1", {}, "Which releases give wrong answers in silence?"),
    el("p", { class: "quiet" }, "Each step here raised no error, and gave another result than the reference. ",
      "Changed signatures, differences in NaN and documented behaviour are among them, as their reasons say. ",
      "A span of releases covers each minor in it, but not each patch."),
    form, status, result] };
};
