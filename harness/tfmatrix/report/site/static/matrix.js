// The version × case matrix. Only the rows in sight are in the page, so its size does not matter.
"use strict";

const ROW_HEIGHT = 54;
/** Up to so many releases each get a column. Beyond that, a minor's patches share one. */
const FEW_RELEASES = 12;
const GROUPS = {
  changing: "Changes between releases", failing: "Fails on every release",
  passing: "Passes on every release", unmeasured: "Not measured",
};

const listed = (text = "") => text.split(",").filter(Boolean);
const toggled = (text, name) => (listed(text).includes(name) ? listed(text).filter((one) => one !== name) : [...listed(text), name]).join();

/** Each column has a name, the places of its releases, and the minor that it opens or closes. */
function columnsFor({ open, release }) {
  const single = (place, minor) => ({ name: data.releases[place], places: [place], minor, open: true });
  if (data.releases.includes(release)) return [single(data.releases.indexOf(release))];
  return data.minors.flatMap(([minor, places]) => {
    if (data.releases.length <= FEW_RELEASES) return places.map((place) => single(place));
    if (listed(open).includes(minor)) return places.map((place) => single(place, minor));
    return [{ name: minor, places, minor: places.length > 1 && minor }];
  });
}

/** Who saved a row's model, unless each reader saved its own. */
const writerOf = ({ writer, runtimes }) => [writer, !readsItsOwnKeras(runtimes) && `Keras ${runtimes.writer_keras}`].filter(Boolean).join(" with ");

/** The lines that fit the filters. A line has one model's rows, which differ in their device. */
function linesFor({ q, step, outcome, device }, columns) {
  const fits = { failing: failed, unmeasured: (found) => found && !measured(found) }[outcome] ?? ((found) => found === outcome);
  const has = (row, place) => (outcome === "surprise" ? row.cells[place].endsWith("!")
    : stepsOf(row, place).some(([name, found]) => (!step || name === step) && fits(found)));
  const rows = data.rows.filter((row) =>
    (!q || fitsSearch(`${row.name} ${titleOf(row.name)}`, q)) && (!device || row.device === device) && (!step || row.steps.includes(step)));
  const first = (line) => data.backported.includes(line.name);
  return [...Map.groupBy(rows, (row) => `${row.name} ${writerOf(row)} ${row.via}`).values()]
    .filter((some) => !outcome || some.some((row) => columns.some(({ places }) => places.some((place) => has(row, place)))))
    .map((some) => ({ ...some[0], rows: some, group: courseOf(some, step) }))
    .sort((a, b) => first(b) - first(a));
}

class Grid {
  constructor() {
    this.table = el("table", { role: "grid", "aria-label": "Cases by release" });
    this.node = el("div", {
      class: "frame matrix", onscroll: () => this.draw(), onkeydown: (event) => this.move(event),
    }, this.table);
    // Drawing changes the frame's own size, so its width is watched through this.
    this.ruler = el("div", {});
    this.active = { line: 0, column: -1 };
    // It is first drawn when it knows its width, and opens on the newest releases.
    new ResizeObserver(([{ contentRect }]) => {
      const first = this.width === undefined;
      if (contentRect.width === this.width) return;
      this.width = contentRect.width;
      this.draw(true);
      if (first) this.node.scrollLeft = this.node.scrollWidth;
    }).observe(this.ruler);
  }

  show(params) {
    const every = columnsFor(params);
    const lines = linesFor(params, every);
    const groups = Object.groupBy(lines, (line) => line.group);
    const ran = every.filter(({ places }) => lines.some((line) => places.some((place) => measured(markOf(line.rows, place, params.step)?.outcome))));
    this.lines = Object.keys(GROUPS).filter((group) => groups[group]).flatMap((group) =>
      [{ group, members: groups[group] }, ...(listed(params.fold).includes(group) ? [] : groups[group])]);
    // A release on which something went wrong on our side keeps its column.
    const faulty = ({ places }) => lines.some((line) => places.some((place) => markOf(line.rows, place, params.step)?.outcome === "broken"));
    const columns = ran.length ? every.filter((column) => ran.includes(column) || faulty(column)) : every;
    Object.assign(this, { params, columns, count: lines.length });
    this.active.line = Math.min(this.active.line, Math.max(this.lines.length - 1, 0));
    this.active.column = Math.min(this.active.column, columns.length - 1);
    this.draw(true);
  }

  /** The widths of the labels and of each column. The labels take what the columns leave. */
  get widths() {
    const room = this.node.clientWidth;
    const columns = this.columns.map(({ name, open }) => (name.includes("+") ? 84 : open ? (name.length > 6 ? 70 : 52) : isNightly(name) ? 50 : 38));
    const rest = room - columns.reduce((a, b) => a + b, 0);
    const label = Math.round(Math.min(Math.max(rest, Math.min(room * 0.5, 300)), 620));
    return [label, ...columns, Math.max(rest - label, 0)];
  }

  draw(force) {
    if (!this.node.isConnected) return;
    const top = Math.min(Math.max(Math.floor(this.node.scrollTop / ROW_HEIGHT) - 4, 0), this.lines.length);
    const bottom = Math.min(Math.ceil((this.node.scrollTop + innerHeight) / ROW_HEIGHT) + 4, this.lines.length);
    if (!force && `${top} ${bottom}` === this.window) return;
    this.window = `${top} ${bottom}`;
    const focused = this.table.tBodies[0]?.contains(document.activeElement);
    const heading = this.table.tHead?.contains(document.activeElement) && document.activeElement.name;
    const gap = (lines) => el("tr", { "aria-hidden": "true", style: { height: `${lines * ROW_HEIGHT}px` } });
    const filler = () => el("td", { class: "gap", "aria-hidden": "true" });
    const { widths } = this;
    this.table.style.width = `${widths.reduce((a, b) => a + b)}px`;
    this.table.setAttribute("aria-rowcount", this.lines.length + 1);
    this.table.replaceChildren(
      el("colgroup", {}, widths.map((width) => el("col", { style: { width: `${width}px` } }))),
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, counted(this.count, "row")),
        this.columns.map((column) => el("th", { scope: "col", class: column.open && column.minor && "patch" }, this.heading(column))), filler())),
      el("tbody", {}, gap(top), this.lines.slice(top, bottom).map((line, i) =>
        el("tr", { class: line.members ? "line group" : "line", "aria-rowindex": top + i + 2 },
          el("th", { scope: "row" }, this.label(line, this.stop(top + i, -1))),
          this.columns.map((column, at) => el("td", { class: column.open && column.minor && "patch" }, this.cell(line, column, this.stop(top + i, at)))),
          filler())),
      gap(this.lines.length - bottom)));
    const active = this.table.querySelector('[tabindex="0"]');
    if (!active) this.table.querySelector("[tabindex]")?.setAttribute("tabindex", 0);
    if (focused) active?.focus({ preventScroll: true });
    if (heading) document.getElementsByName(heading)[0]?.focus({ preventScroll: true });
  }

  /** The rows are one tab stop, and the arrow keys move within them. */
  stop(line, column) {
    const here = line === this.active.line && column === this.active.column;
    return { tabindex: here ? 0 : -1, onfocus: () => (this.active = { line, column }) };
  }

  heading({ name, places, minor, open }) {
    const title = places.map((place) => data.releases[place]).join(", ");
    const words = isNightly(name) ? [name.split(".", 2).join("."), el("small", {}, "nightly")]
      : releaseOrder.has(name) ? releaseHeading(name) : name;
    if (!minor) return el("span", { title }, words);
    const onclick = () => (location.hash = amended({ open: toggled(this.params.open, minor) }));
    return el("button", { name: `minor ${minor}`, title, "aria-expanded": `${Boolean(open)}`, onclick },
      words, el("small", {}, open ? "close" : `+${places.length - 1}`));
  }

  label(line, stop) {
    if (line.members) {
      const open = !listed(this.params.fold).includes(line.group);
      const onclick = () => (location.hash = amended({ fold: toggled(this.params.fold, line.group) }));
      return el("button", { "aria-expanded": `${open}`, onclick, ...stop },
        GROUPS[line.group], el("span", { class: "quiet" }, ` ${line.members.length}`));
    }
    const devices = [...new Set(line.rows.map((row) => row.device))];
    const where = devices.length > 1 ? `${devices.length} devices` : devices[0] !== data.device && `on ${devices[0]}`;
    const about = [writerOf(line) && `saved by ${writerOf(line)}`, line.via && `via ${line.via}`, data.variants[line.name].case, where];
    const labels = labelsOf(line.name);
    return el("a", { href: address("case", { name: line.name }), title: `${titleOf(line.name)}\n${line.name}`, ...stop },
      el("span", {}, labels && el("b", {}, `${labels}: `), prose(titleOf(line.name) || line.name)),
      el("small", {}, about.filter(Boolean).join(" · ")));
  }

  cell(line, { places }, stop) {
    if (line.members) return el("span", { class: "tally", ...stop });
    const found = minorMark(line.rows, places, this.params.step);
    if (!found) return el("span", { class: "tally", title: "not in this run", ...stop });
    const id = cellId(found.row, found.place);
    const label = [id, ...found.said, found.surprise && "a surprise", found.others && `otherwise on ${found.others}`,
      found.untried && `what fails elsewhere was not run: ${found.untried}`].filter(Boolean);
    return el("a", {
      class: ["strip", found.surprise && "surprise", found.others && "mixed", found.untried && "partial"].filter(Boolean).join(" "),
      href: amended({ cell: id }), title: label.join("\n"), "aria-label": label.join(", "), ...stop,
    }, mark(found.outcome));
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
    const { node, widths } = this;
    const edge = (count) => widths.slice(0, count).reduce((a, b) => a + b, 0);
    this.active = { line, column };
    node.scrollTop = within(node.scrollTop, (line + 2) * ROW_HEIGHT + 8 - node.clientHeight, line * ROW_HEIGHT);
    node.scrollLeft = within(node.scrollLeft, edge(column + 2) - node.clientWidth, edge(column + 1) - widths[0]);
    this.draw(true);
  }
}
