// Starts the page, with the panes that suit its kind of rules.

import { notify } from "./dom.js";
import { loadFiles } from "./files.js";
import { showPane } from "./panes.js";
import "./runs.js";
import { status, watch } from "./training.js";
import { loadUnsaved } from "./unsaved.js";

// The first of each is open at the start.
const PANES = { parser: ["post", "errors", "query", "treebank"], opinions: ["opinions"] };

async function start() {
  await loadUnsaved();
  await loadFiles();
  await watch();
  for (const part of document.querySelectorAll(`[data-for]:not([data-for=${status.kind}])`)) part.remove();
  await Promise.all(PANES[status.kind].map((name) => import(`./${name}.js`)));
  await showPane(PANES[status.kind][0]);
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason.message);
});
start();
