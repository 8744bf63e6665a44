// The rule editor: a tab for each file, faults at their lines, and changes made by other editors.

import { byId, element, link } from "./dom.js";
import { highlight } from "./highlight.js";
import { ask, latestOnly } from "./server.js";

const PAUSE_BEFORE_CHECK = 350;
const source = byId("source");
const check = latestOnly("check");

// Each has name, readOnly, the text being edited, the saved text and its version, and maybe a conflict.
let files = [];
let current;
let builtIn = [];
let faults = [];
let checkTimer;
let saves = 0;

const isUnsaved = (file) => file.text !== file.saved;
const edits = () => files.filter(isUnsaved).map(({ name, text, version }) => ({ name, text, version }));

export const mainName = () => files[0].name;

export async function loadFiles() {
  const savesBefore = saves;
  const answer = await ask("files");
  if (saves === savesBefore && merge(answer)) await checkNow(); // a listing from before a save is stale
}

export async function saveFiles() {
  const sent = edits();
  try {
    const answer = await ask("save", { files: sent });
    saves += 1;
    merge(answer, sent);
    await checkNow();
    return answer.notices;
  } catch (error) {
    merge(await ask("files"));
    const conflicted = files.find((file) => file.conflict);
    if (conflicted) show(conflicted);
    throw error;
  }
}

export function showFaults(found) {
  faults = found;
  const items = faults.map(({ file, line, column, cause, isWarning }) => {
    const place = [file, line].filter(Boolean).join(":");
    return element("li", { className: isWarning ? "doubtful" : "faulty" }, place ? link(place, () => goTo(file, line, column)) : "", cause);
  });
  byId("faults").replaceChildren(...items);
  draw();
}

export function goTo(name, line, column) {
  const file = files.find((each) => each.name === name);
  if (!file) return;
  show(file);
  const row = byId("highlighted").children[line - 1];
  if (!row) return;
  const lines = file.text.split("\n");
  const inLine = [...lines[line - 1]].slice(0, (column ?? 1) - 1).join("");
  const offset = [...lines.slice(0, line - 1), inLine].join("\n").length;
  source.focus({ preventScroll: true });
  source.setSelectionRange(offset, offset);
  row.classList.add("visited");
  row.scrollIntoView({ block: "center" });
}

// Takes in the files on disk without ever dropping an unsaved edit. Returns whether any is new.
function merge(answer, sent = []) {
  const known = new Map(files.map((file) => [file.name, file]));
  const changed = answer.files.some((onDisk) => known.get(onDisk.name)?.version !== onDisk.version);
  const listed = answer.files.map((onDisk) => {
    const file = known.get(onDisk.name) ?? { name: onDisk.name };
    known.delete(file.name);
    const isOurs = file.text === onDisk.text || sent.some((edit) => edit.name === file.name && edit.text === onDisk.text);
    if (!isOurs && !isUnsaved(file)) file.text = onDisk.text;
    else if (!isOurs) return Object.assign(file, { conflict: onDisk.version === file.version ? null : onDisk });
    return Object.assign(file, { saved: onDisk.text, version: onDisk.version, readOnly: onDisk.readOnly, conflict: null });
  });
  files = [...listed, ...[...known.values()].filter(isUnsaved)];
  builtIn = answer.builtIn;
  show(files.includes(current) ? current : files[0]);
  return changed;
}

function show(file) {
  if (file !== current) byId("editor").scrollTo(0, 0);
  current = file;
  if (source.value !== file.text) source.value = file.text;
  source.readOnly = Boolean(file.readOnly);
  Object.assign(byId("read-only"), { hidden: !file.readOnly, textContent: file.readOnly });
  byId("conflict").hidden = !file.conflict;
  drawTabs();
  draw();
}

// Tabs are made anew only when the files differ, or a click that brings the focus back would be lost.
function drawTabs() {
  const tabs = byId("files");
  if (files.map((file) => file.name).join("\n") === [...tabs.children].map((tab) => tab.textContent).join("\n")) return;
  const open = (at) => () => show(files[at]);
  tabs.replaceChildren(...files.map((file, at) => element("button", { onclick: open(at) }, file.name)));
}

function draw() {
  if (!current) return;
  const rows = highlight(current.text, builtIn);
  for (const { file, line, isWarning } of faults) {
    if (file === current.name) rows[line - 1]?.classList.add(isWarning ? "doubtful" : "faulty");
  }
  byId("highlighted").replaceChildren(...rows);
  source.scrollTo(0, 0);
  files.forEach((file, at) => {
    const tab = byId("files").children[at];
    tab.setAttribute("aria-current", file === current);
    tab.classList.toggle("unsaved", isUnsaved(file));
    tab.classList.toggle("faulty", faults.some((fault) => fault.file === file.name && !fault.isWarning));
  });
}

async function checkNow() {
  clearTimeout(checkTimer);
  const answer = await check({ files: edits() });
  if (answer) showFaults(answer.faults);
}

function settleConflict(text) {
  const { text: saved, version } = current.conflict;
  show(Object.assign(current, { text, saved, version, conflict: null }));
  return checkNow();
}

source.oninput = () => {
  current.text = source.value;
  draw();
  clearTimeout(checkTimer);
  checkTimer = setTimeout(checkNow, PAUSE_BEFORE_CHECK);
};
byId("take-theirs").onclick = () => settleConflict(current.conflict.text);
byId("keep-mine").onclick = () => settleConflict(current.text);
addEventListener("focus", loadFiles);
addEventListener("beforeunload", (event) => files.some(isUnsaved) && event.preventDefault());
