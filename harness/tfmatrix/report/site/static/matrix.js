// The version × case matrix. Only what is in sight is in the page, so its size does not matter.
"use strict";

const ROW_HEIGHT = 42;
const MARK_WIDTH = 16;
const groupOf = (row) => (data.variants[row.name].case.match(/^(.*?)\//s) ?? [, "cases"])[1];

function filtered({ q = "", step, outcome, device, release }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const columns = data.releases.map((_, i) => i).filter((i) => !release || data.releases[i] === release);
  const fits = {
    failing: failed, unmeasured: (found) => found && !measured(found),
  }[outcome] ?? ((found) => found === outcome);
  const has = (row, column) => outcome === "surprise"
    ? row.cells[column].endsWith("!")
    : row.steps.some((name, i) => (!step || name === step) && fits(data.outcomes[row.cells[column][i]]));
  const rows = data.rows.filter((row) =>
    words.every((word) => `${row.name} ${titleOf(row.name)}`.toLowerCase().includes(word))
    && (!device || row.device === device) && (!step || row.steps.includes(step))
    && (!outcome || columns.some((column) => has(row, column))));
  return { rows, columns };
}

class Grid {
  constructor() {
    this.table = el("table", { role: "grid", "aria-label": "Cases by release" });
    this.node = el("div", {
      class: "frame matrix", onscroll: () => this.draw(), onkeydown: (event) => this.move(event),
    }, this.table);
    this.active = { line: 0, column: -1 };
    new ResizeObserver(() => this.draw(true)).observe(this.node);
  }

  show(params) {
    const { rows, columns } = filtered(params);
    this.folded = new Set((params.fold ?? "").split(",").filter(Boolean));
    this.lines = [...Map.groupBy(rows, groupOf)].flatMap(([group, members]) =>
      [{ group, members }, ...(this.folded.has(group) ? [] : members)]);
    Object.assign(this, { columns, step: params.step, count: rows.length });
    const marks = params.step ? 1 : rows.reduce((most, row) => Math.max(most, row.steps.length), 1);
    this.width = Math.max(marks * MARK_WIDTH + 14, 84);
    this.active.line = Math.min(this.active.line, Math.max(this.lines.length - 1, 0));
    this.active.column = Math.min(this.active.column, columns.length - 1);
    this.draw(true);
  }

  get labelWidth() {
    return Math.round(Math.max(Math.min(this.node.clientWidth * 0.4, 380), 140));
  }

  draw(force) {
    const { scrollTop, scrollLeft, clientWidth } = this.node;
    const span = (offset, room, size, count) => [
      Math.min(Math.max(Math.floor(offset / size) - 4, 0), count),
      Math.min(Math.ceil((offset + room) / size) + 4, count)];
    const [top, bottom] = span(scrollTop, innerHeight, ROW_HEIGHT, this.lines.length);
    const [left, right] = span(scrollLeft, clientWidth, this.width, this.columns.length);
    const window = [top, bottom, left, right].join();
    if (!force && window === this.window) return;
    this.window = window;
    const focused = this.table.contains(document.activeElement);
    const across = (first, make, tag) => [
      first, el(tag, { class: "gap", "aria-hidden": "true" }),
      this.columns.slice(left, right).map((column, i) => make(column, left + i)),
      el(tag, { class: "gap", "aria-hidden": "true" })];
    const gap = (lines) => el("tr", { "aria-hidden": "true", style: { height: `${lines * ROW_HEIGHT}px` } });
    const widths = [this.labelWidth, left * this.width, ...Array(right - left).fill(this.width),
      (this.columns.length - right) * this.width];
    widths[widths.length - 1] += Math.max(clientWidth - widths.reduce((a, b) => a + b), 0);
    this.table.style.width = `${widths.reduce((a, b) => a + b)}px`;
    this.table.setAttribute("aria-rowcount", this.lines.length + 1);
    this.table.replaceChildren(
      el("colgroup", {}, widths.map((width) => el("col", { style: { width: `${width}px` } }))),
      el("thead", {}, el("tr", {}, across(el("th", { scope: "col" }, counted(this.count, "row")),
        (column) => el("th", { scope: "col" }, releaseHeading(data.releases[column])), "th"))),
      el("tbody", {}, gap(top), this.lines.slice(top, bottom).map((line, i) =>
        el("tr", { class: line.members ? "line group" : "line", "aria-rowindex": top + i + 2 }, across(
          el("th", { scope: "row" }, this.label(line, this.stop(top + i, -1))),
          (column, at) => el("td", {}, this.cell(line, column, this.stop(top + i, at))), "td"))),
      gap(this.lines.length - bottom)));
    const active = this.table.querySelector('[tabindex="0"]');
    if (!active) this.table.querySelector("[tabindex]")?.setAttribute("tabindex", 0);
    if (focused) active?.focus({ preventScroll: true });
  }

  /** The grid is one tab stop, and the arrow keys move within it. */
  stop(line, column) {
    const here = line === this.active.line && column === this.active.column;
    return { tabindex: here ? 0 : -1, onfocus: () => (this.active = { line, column }) };
  }

  label(line, stop) {
    if (line.members) {
      const open = !this.folded.has(line.group);
      const fold = open ? [...this.folded, line.group] : [...this.folded].filter((g) => g !== line.group);
      const onclick = () => (location.hash = amended({ fold: fold.join() }));
      return el("button", { "aria-expanded": `${open}`, onclick, ...stop },
        line.group, el("span", { class: "quiet" }, ` ${line.members.length}`));
    }
    const about = [line.device !== data.device && `on ${line.device}`, line.writer && `saved by ${line.writer}`,
      line.via && `via ${line.via}`, ...(this.step ? [this.step] : line.steps)].filter(Boolean);
    const short = line.name.startsWith(`${groupOf(line)}/`) ? line.name.slice(groupOf(line).length + 1) : line.name;
    return el("a", { href: address("case", { name: line.name }), title: `${line.name}\n${titleOf(line.name)}`, ...stop },
      el("span", {}, short), el("small", { class: (line.writer || line.device !== data.device) && "needed" }, about.join(" · ")));
  }

  cell(line, column, stop) {
    const shown = (row) => stepsOf(row, column).filter(([step]) => !this.step || step === this.step);
    if (line.members) {
      const outcomes = line.members.map((row) => shown(row).map(([, outcome]) => outcome));
      const known = outcomes.filter((some) => some.some(measured));
      const good = known.filter((some) => !some.some(failed)).length;
      const title = `${good} of the ${known.length} that were measured have no failure`;
      return el("span", { class: "tally", title, ...stop }, known.length ? `${good}/${known.length}` : "");
    }
    if (!line.cells[column]) return el("span", { class: "tally", "aria-label": "not in this run", ...stop });
    return strip(cellId(line, column), shown(line), line.cells[column].endsWith("!"), stop);
  }

  move(event) {
    const [down, across] = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
      PageUp: [-10, 0], PageDown: [10, 0], Home: [0, -Infinity], End: [0, Infinity],
    }[event.key] ?? [];
    if (down === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const within = (value, low, high) => Math.min(Math.max(value, low), high);
    const line = within(this.active.line + down, 0, this.lines.length - 1);
    const column = within(this.active.column + across, -1, this.columns.length - 1);
    const { node, width } = this;
    this.active = { line, column };
    node.scrollTop = within(node.scrollTop, (line + 2) * ROW_HEIGHT + 8 - node.clientHeight, line * ROW_HEIGHT);
    node.scrollLeft = within(node.scrollLeft, this.labelWidth + (column + 1) * width - node.clientWidth, column * width);
    this.draw(true);
  }
}

views[""] = (params) => {
  const grid = new Grid();
  const empty = el("p", { class: "quiet", role: "status" });
  const update = (params) => {
    grid.show(params);
    empty.textContent = grid.count ? "" : "No row fits these filters.";
    for (const input of form.elements) {
      if (input !== document.activeElement) input.value = params[input.name] ?? "";
    }
  };
  const change = (changes) => {
    history.replaceState(null, "", amended(changes));
    update(place().params);
  };
  const all = (names) => [["", "all"], ...[...new Set(names)].map((name) => [name, name])];
  const outcomes = [["", "all"], ["failing", "any failure"], ["surprise", "a surprise"],
    ...["ok", ...data.failures].map((outcome) => [outcome, WORDS[outcome]]), ["unmeasured", "not measured"]];
  const form = el("form", { class: "filters", role: "search", onsubmit: (event) => event.preventDefault() },
    el("label", { class: "wide" }, "Search", el("input", {
      type: "search", name: "q", placeholder: "A case's name or title",
      oninput: (event) => change({ q: event.target.value }),
    })),
    choose("Step", "step", all(data.rows.flatMap((row) => row.steps)), change),
    choose("Outcome", "outcome", outcomes, change),
    choose("Device", "device", all(data.rows.map((row) => row.device)), change),
    choose("Release", "release", all(data.releases), change));
  update(params);
  // The newest releases are what most people come for.
  requestAnimationFrame(() => {
    grid.draw(true); // only now does it know its width
    grid.node.scrollLeft = grid.node.scrollWidth;
  });
  return { nodes: [form, legend(), grid.node, empty], update };
};
