// The front page: three questions, and the matrix.
"use strict";

function upgradeQuestion() {
  const answer = el("p", {});
  const show = (ends) => {
    const found = compareReleases(ends);
    const silent = found.new_failure.filter((one) => one.now === "mismatch").length;
    const unknown = found.unknown.length ? ` Measured on one side only: ${found.unknown.length}.` : "";
    answer.replaceChildren(
      `Rows that break: ${found.new_failure.length}${silent ? `, ${silent} of them in silence` : ""}. Fixed: ${found.fix.length}.${unknown} `,
      el("a", { href: address("upgrade", ends) }, "See which"));
  };
  const ends = upgradeEnds({});
  show(ends);
  return el("section", {}, el("h2", {}, "Can I upgrade?"), upgradeForm(ends, show), answer);
}

function opQuestion() {
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = address("ops", { q: event.target.elements.op.value });
  };
  return el("section", {}, el("h2", {}, "Does this op survive XLA or a converter?"),
    el("form", { class: "filters", onsubmit },
      el("label", {}, "Op", el("input", { name: "op", placeholder: "Softplus float32" })), el("button", {}, "Look up")),
    el("p", {}, el("a", { href: address("ops") }, `All ${counted(data.ops, "op")}`), ", and since when each works."));
}

function wrongQuestion() {
  const newest = data.minors.map(([, places]) => data.releases[places.at(-1)]);
  const most = Math.max(...newest.map((release) => data.wrong[release] ?? 0)) || 1;
  // A release on which few rows ran must not look safer for it, so its bar is hollow.
  const usual = newest.map((release) => data.tried[release] ?? 0).sort((a, b) => a - b)[newest.length >> 1];
  const tally = (release) => `${data.wrong[release] ?? 0} in ${counted(data.tried[release] ?? 0, "row")}`;
  const latest = newest.findLast((release) => !isNightly(release)) ?? newest.at(-1);
  const bars = newest.map((release) => el("span", {
    class: (data.tried[release] ?? 0) < usual / 2 && "few",
    title: `${release}: ${tally(release)}`, style: { height: `${(100 * (data.wrong[release] ?? 0)) / most}%` },
  }));
  const said = newest.map((release) => `${release}: ${tally(release)}`).join(", ");
  return el("section", {}, el("h2", {}, "Which releases give wrong answers in silence?"),
    newest.length > FEW_RELEASES && [el("div", { class: "bars", role: "img", "aria-label": said }, bars),
      el("div", { class: "ends" }, [newest[0], newest.at(-1)].map((release) => el("span", {}, isNightly(release) ? "nightly" : release)))],
    el("p", {}, el("a", { href: address("wrong") }, wrongTotal())), el("p", {}, data.wrong[latest] > 0
      && [el("a", { href: address("wrong", { release: latest, owner: "TensorFlow" }) }, `TensorFlow ${latest} has ${data.wrong[latest]} of them`), "."]));
}

views[""] = (params) => {
  const grid = new Grid();
  const empty = el("p", { class: "quiet", role: "status" });
  const show = (params) => {
    grid.show(params);
    empty.textContent = grid.count ? "" : "No row fits these filters.";
  };
  const outcomes = [["", "all"], ["failing", "any failure"], ["surprise", "a surprise"],
    ...["ok", ...data.failures].map((outcome) => [outcome, WORDS[outcome]]), ["unmeasured", "not measured"]];
  const { form, update } = filters(params, show, (change) => [
    searchBox("A case's name or title", change),
    choose("Step", "step", anyOf(data.rows.flatMap((row) => row.steps)), change),
    choose("Outcome", "outcome", outcomes, change),
    choose("Device", "device", anyOf(data.rows.map((row) => row.device)), change),
    choose("Release", "release", anyOf(data.releases), change)]);
  const questions = [
    data.releases.length > 1 && upgradeQuestion(), data.ops > 0 && opQuestion(), Object.keys(data.causes).length > 0 && wrongQuestion()];
  const mixed = data.releases.length > FEW_RELEASES
    && el("li", {}, el("span", { class: "strip mixed" }, mark("ok")), "an earlier patch differs");
  const partial = el("li", {}, el("span", { class: "strip partial" }, mark("ok")), "passes, but what fails elsewhere was not run");
  return { nodes: [el("div", { class: "cards questions" }, questions), form, legend([partial, mixed]), grid.ruler, grid.node, empty], update };
};
