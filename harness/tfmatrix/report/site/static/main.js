// The address holds the view, so every view and every cell can be linked.
"use strict";

let shown = {};

async function route() {
  const { view, params } = place();
  const { cell, ...rest } = params;
  const key = address(view, rest);
  if (key !== shown.key || shown.update) {
    if (view === shown.view && shown.update) shown.update(rest);
    else await openView(view, rest);
    shown.key = key;
  }
  await showCell(cell);
}

async function openView(view, params) {
  const started = location.hash;
  let page;
  try {
    page = Object.hasOwn(views, view) && !(data.check && !view) ? await views[view](params) : { nodes: [] };
  } catch (error) {
    page = { nodes: [el("p", {}, error.message)] };
  }
  if (location.hash !== started) return;
  const focused = document.activeElement?.name;
  for (const id of ["overview", "news"]) document.getElementById(id).hidden = view !== "";
  document.getElementById("view").replaceChildren(el("div", {}, page.nodes));
  // The newest releases are what most people come for.
  for (const frame of document.querySelectorAll(".frame.newest")) frame.scrollLeft = frame.scrollWidth;
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === address(view) ? "page" : "false");
  }
  if (view === shown.view && focused) document.getElementsByName(focused)[0]?.focus();
  else if (shown.view !== undefined) scrollTo(0, 0);
  shown = { view, update: page.update };
}

addEventListener("hashchange", route);
route();
