// What every view uses. Text enters the page through `el` alone, and so never as markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
data.rows = data.rows.map(([variant, line, pattern]) => {
  const [[device, writer, via, runtimes], [steps, cells, endings]] = [data.lines[line], data.patterns[pattern]];
  return { name: data.variants[variant][0], device, writer, via, runtimes: Object.fromEntries(runtimes), steps, cells, endings: data.endingLists[endings] };
});
data.variants = Object.fromEntries(data.variants.map(([name, end, part]) => [name, { case: [...name].slice(0, end).join(""), part }]));
const readsItsOwnKeras = ({ keras: reader, writer_keras: writer = reader }) => writer === reader;
const ownRows = Map.groupBy(data.rows.filter((row) => !row.writer && readsItsOwnKeras(row.runtimes)), (row) => row.name);
/** A variant's rows in which each release reads its own model: one for each device and release of a runtime. */
const rowsOf = (name) => ownRows.get(name) ?? [];
async function detailsOf(name) {
  const { cells, steps, ...rest } = (await chunk(`cells-${data.variants[name].part}`))[name];
  const whole = ([number, seconds, megabytes]) => ({ ...steps[number], seconds, megabytes });
  return { ...rest, cells: cells.map((cell) => ({ ...cell, steps: cell.steps.map(whole) })) };
}
const runtimeWords = (runtimes) => Object.entries(runtimes).map(([line, release]) => `${data.titles[line] ?? line} ${release}`).join(", ");
const byRelease = (one, other) => one.localeCompare(other, "en", { numeric: true });
const views = {};
const WORDS = {
  ok: "passes", mismatch: "wrong answer", differs: "another difference", error: "error", refuses: "refused on purpose", crash: "crash", timeout: "timed out",
  out_of_memory: "out of memory", flaky: "flaky", unsupported: "unsupported", blocked: "blocked",
  unavailable: "no such device", broken: "our fault",
};

function fill(node, properties, children) {
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(node.style, value);
    else if (value !== undefined && value !== false) node.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const el = (tag, properties = {}, ...children) => fill(document.createElement(tag), properties, children);

function place() {
  const [, view, query] = location.hash.match(/^#\/(\w*)\??(.*)$/s) ?? [, "", ""];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

function address(view, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return `#/${view}${query && "?"}${query}`;
}

/** The present address with some of its parameters changed. */
const amended = (changes) => address(place().view, { ...place().params, ...changes });
/** Cases write code between backticks. */
const prose = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? el("code", {}, part) : part));
/** A name that a narrow screen may fold between its words. */
const foldable = (name) => name.split(/(?<=[/_,=])|(?=\[)/).map((word, i) => [i > 0 && el("wbr", {}), word]);
const caseLink = (name, text = foldable(name)) => el("a", { href: address("case", { name }) }, text);
const titleOf = (name) => data.cases[data.variants[name]?.case]?.title ?? "";
/** The values of a variant's labels, such as "Abs, float32". */
const labelsOf = (name) => name.slice(data.variants[name].case.length + 1, -1).replace(/(^|,)\w+=/g, "$1 ").trim();
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const failed = (outcome) => data.failures.includes(outcome);
const measured = (outcome) => outcome === "ok" || failed(outcome);

function outsideLink(url, text = url) {
  return /^https?:\/\//i.test(url) ? el("a", { href: url, rel: "noopener noreferrer" }, text) : text;
}

const cellId = (row, column) => (row.name === data.variants[row.name].case ? row.name : row.name.slice(0, -1)) + data.endings[row.endings[column]];
/** [step, outcome] for each of a row's steps; the outcome is undefined where the cell lacks it. */
const stepsOf = (row, column) => row.steps.map((step, i) => [step, data.outcomes[row.cells[column][i]]]);

function mark(outcome) {
  return el("span", { class: `mark ${outcome ?? "absent"}`, "aria-hidden": "true" });
}

function strip(id, steps, surprise, properties = {}) {
  const said = steps.filter(([, outcome]) => outcome).map(([step, outcome]) => `${step}: ${WORDS[outcome]}`);
  const label = [id, ...said, ...(surprise ? ["a surprise"] : [])];
  return el("a", {
    class: surprise ? "strip surprise" : "strip", href: amended({ cell: id }), title: label.join("\n"),
    "aria-label": label.join(", "), ...properties,
  }, steps.map(([, outcome]) => mark(outcome)));
}

const releaseOrder = new Map(data.headings.map(([release], place) => [release, place]));
const byVersion = (one, other) => releaseOrder.get(one) - releaseOrder.get(other);

function releaseHeading(release) {
  const [, first, rest] = data.headings[releaseOrder.get(release)];
  return [first, rest && el("small", {}, rest)];
}

function legend(...more) {
  const shown = { ...WORDS, unsupported: "not measured", broken: "not measured: our fault" };
  delete shown.blocked, delete shown.unavailable;
  for (const [letter, outcome] of Object.entries(data.outcomes)) {
    const rare = outcome === "differs" || outcome === "refuses";
    if (rare && !data.patterns.some(([, codes]) => codes.some((code) => code.includes(letter)))) delete shown[outcome];
  }
  return el("ul", { class: "legend", "aria-label": "Legend" },
    Object.entries(shown).map(([outcome, words]) => el("li", {}, mark(outcome), words)),
    el("li", {}, el("span", { class: "strip surprise" }, mark("absent")), "a surprise"), more);
}

function choose(label, key, options, onchange) {
  const select = el("select", { onchange: () => onchange({ [key]: select.value }), name: key },
    options.map(([value, text]) => el("option", { value }, text)));
  select.value = place().params[key] ?? options[0][0];
  return el("label", {}, label, select);
}

function searchBox(placeholder, onchange) {
  const oninput = (event) => onchange({ q: event.target.value });
  return el("label", { class: "wide" }, "Search", el("input", { type: "search", name: "q", placeholder, oninput }));
}

function fitsSearch(text, search = "") {
  return search.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

const anyOf = (names) => [["", "all"], ...[...new Set(names)].map((name) => [name, name])];

/** A form whose fields live in the address. `show` draws the view, and is called on each change. */
function filters(params, show, fields) {
  const update = (params) => {
    show(params);
    for (const input of form.elements) {
      if (input !== document.activeElement) input.value = params[input.name] ?? "";
    }
  };
  const change = (changes) => {
    history.replaceState(null, "", amended(changes));
    update(place().params);
  };
  const form = el("form", { class: "filters", role: "search", onsubmit: (event) => event.preventDefault() }, fields(change));
  update(params);
  return { form, update };
}

/** A table in a frame of its own. One of the kind `newest` opens on its last columns. */
function table(label, heading, rows, kind = "") {
  return el("div", { class: `frame ${kind}`, tabindex: 0, role: "region", "aria-label": label },
    el("table", {}, el("thead", {}, el("tr", {}, heading.map((h) => el("th", { scope: "col" }, h)))),
      el("tbody", {}, rows.map(([first, ...rest]) =>
        el("tr", {}, el("th", { scope: "row" }, first), rest.map((item) => el("td", {}, item)))))));
}

// A page that is opened from a file may not fetch, but it may load a script.
const chunks = new Map();

function chunk(name) {
  if (!chunks.has(name)) {
    const entry = {};
    entry.loaded = new Promise((resolve, reject) => {
      entry.resolve = resolve;
      const onerror = () => (chunks.delete(name), reject(new Error(`data/${name}.js did not load.`)));
      document.head.append(el("script", { src: `data/${name}.js`, onerror }));
    });
    chunks.set(name, entry);
  }
  return chunks.get(name).loaded;
}

function receive([name, content]) {
  chunks.get(name)?.resolve(content);
}
