// The ledger as a picture: a line for each branch, and its measured releases as dots.
"use strict";

function branchLine(entry) {
  const fixed = entry.first_fixed && `fixed in ${entry.first_fixed}`;
  const status = (entry.status === "landed" && fixed) || [entry.status === "refused_on_purpose" && fixed, data.statuses[entry.status]].filter(Boolean).join("; ");
  const dots = entry.measured.map((seen) => {
    const outcome = seen.intended ? (seen.outcome === "error" ? "refuses" : "differs") : seen.outcome;
    const counts = Object.entries(seen.counts).map(([outcome, count]) => `${count} × ${outcome}`).join(", ");
    return el("li", { title: `${counts}\n${seen.message ?? ""}`, "aria-label": `${seen.release}: ${WORDS[outcome]}` },
      mark(outcome), el("small", {}, seen.release));
  });
  return el("div", { class: "branch" }, el("b", {}, entry.branch), el("ol", {}, dots),
    el("span", {}, entry.contradicted ? el("strong", {}, status) : status, " ",
      entry.claim && el("small", {}, outsideLink(entry.claim, entry.claim.split("/").slice(-2).join("/")))));
}

function ledgerPicture(ledger, name) {
  const entries = ledger.filter((entry) => entry.name === name);
  const stepsOf = (entry) => entry.steps.join(", ");
  const followed = [...new Set(entries.map(stepsOf))];
  return followed.map((steps) => [
    followed.length > 1 && el("h3", {}, steps),
    stepPicture(entries.filter((entry) => stepsOf(entry) === steps)),
  ]);
}

function stepPicture(entries) {
  const lost = entries.flatMap((entry) => entry.lost_upgrades);
  return [
    el("div", { class: "ledger" }, entries.map(branchLine)),
    lost.length > 0 && [el("h3", {}, "Upgrades that lose the fix"), el("ul", { class: "findings" }, lost.map((upgrade) =>
      el("li", {}, `${upgrade.from} → ${upgrade.to}`,
        el("small", {}, upgrade.first_safe ? `safe from ${upgrade.first_safe}` : "no safe release on that branch"))))],
  ];
}

views.backports = async () => {
  const ledger = await chunk("ledger");
  const names = [...new Set(ledger.map((entry) => entry.name))];
  return { nodes: [
    el("h1", {}, "Which branches got the fix?"),
    el("p", { class: "quiet" }, names.length
      ? "Each dot is a release that was measured. Those between two dots that agree are assumed to agree."
      : "The ledger has no case of this run. tfmatrix backports writes it."),
    names.map((name) => [el("h2", {}, caseLink(name, prose(titleOf(name) || name))), ledgerPicture(ledger, name)]),
    names.length > 0 && legend(),
  ] };
};
