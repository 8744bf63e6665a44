// The rule editor: a tab for each file, typing and undoing, and faults at their lines.

import { completionKey, hideCompletions, showCompletions, showHelp } from "./completion.js";
import { byId, element, faint, link, notify, shortcut } from "./dom.js";
import { builtIns, edits, fileEvents, files } from "./files.js";
import { highlight } from "./highlight.js";
import { ask, latestOnly } from "./server.js";

const PAUSE_BEFORE_CHECK = 350;
const TYPING = ["insertText", "deleteContentBackward", "deleteContentForward"];
const source = byId("source");
const check = latestOnly("check");

let current;
let faults = [];
let checkTimer;
let checked;
let isComposing = false;
let typedTo = null; // typing that goes on from this place belongs to the same undo step
let joinsLast = false;

export async function checkNow() {
  clearTimeout(checkTimer);
  const answer = await check({ files: edits() });
  if (!answer) return;
  faults = answer.faults;
  byId("faults").replaceChildren(...faults.map(faultItem));
  draw();
}

// `line` is that of the rules which the run in use was trained from.
export async function goToTrained(name, line) {
  const file = files.find((each) => each.name === name);
  const found = file && (await ask("locate", { file: name, line, text: file.text }));
  if (found?.line) goTo(name, found.line);
  else notify(`The rule that was at ${name}:${line} is no longer in the editor.`);
}

function goTo(name, line, column) {
  const file = files.find((each) => each.name === name);
  if (!file) return;
  show(file);
  const row = byId("highlighted").children[line - 1];
  if (!row) return;
  const lines = file.text.split("\n");
  const inLine = [...lines[line - 1]].slice(0, (column ?? 1) - 1).join("");
  placeCaret([...lines.slice(0, line - 1), inLine].join("\n").length);
  row.classList.add("visited");
  row.scrollIntoView({ block: "center" });
}

function placeCaret(offset) {
  source.focus({ preventScroll: true });
  source.setSelectionRange(offset, offset);
}

function faultItem({ file, line, column, cause, isWarning, isFromTraining }) {
  const place = [file, line].filter(Boolean).join(":");
  const parts = [place && link(place, () => goTo(file, line, column)), cause, isFromTraining && faint(" (from the last training)")];
  return element("li", { className: isWarning ? "doubtful" : "faulty" }, ...parts.filter(Boolean));
}

function show(file) {
  if (file !== current) byId("editor").scrollTo(0, 0);
  if (file !== current || (!isComposing && source.value !== file.text)) {
    source.value = file.text;
    typedTo = null;
    hideCompletions();
  }
  current = file;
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
  const rows = highlight(source.value, builtIns.map((each) => each.name));
  for (const { file, line, isWarning } of faults) {
    if (file === current.name) rows[line - 1]?.classList.add(isWarning ? "doubtful" : "faulty");
  }
  byId("highlighted").replaceChildren(...rows);
  source.scrollTo(0, 0);
  byId("undo").disabled = source.readOnly || !current.steps.has("done");
  byId("redo").disabled = source.readOnly || !current.steps.has("undone");
  files.forEach((file, at) => {
    const tab = byId("files").children[at];
    tab.setAttribute("aria-current", file === current);
    tab.classList.toggle("unsaved", file.isUnsaved);
    tab.classList.toggle("faulty", faults.some((fault) => fault.file === file.name && !fault.isWarning));
  });
}

function checkSoon() {
  clearTimeout(checkTimer);
  checkTimer = setTimeout(checkNow, PAUSE_BEFORE_CHECK);
}

function takeTyped(isTyping) {
  if (source.value !== current.text) {
    current.edit(source.value, isTyping && joinsLast);
    typedTo = isTyping ? source.selectionStart : null;
    checkSoon();
  }
  draw();
}

function takeBack(from) {
  if (source.readOnly || !current.steps.has(from)) return;
  const caret = current.takeBack(from);
  show(current);
  placeCaret(caret);
  byId("highlighted").children[current.text.slice(0, caret).split("\n").length - 1].scrollIntoView({ block: "nearest" });
  checkSoon();
}

function settleConflict(keepsMine) {
  current.settleConflict(keepsMine);
  show(current);
  return checkNow();
}

const noteStart = () => (joinsLast = source.selectionStart === typedTo && source.selectionEnd === typedTo);

source.addEventListener("compositionstart", () => {
  isComposing = true;
  hideCompletions();
  noteStart();
});
source.addEventListener("compositionend", () => {
  isComposing = false;
  takeTyped(true);
});
source.addEventListener("beforeinput", (event) => {
  const from = { historyUndo: "done", historyRedo: "undone" }[event.inputType];
  if (from) event.preventDefault(), takeBack(from);
  else if (!isComposing) noteStart();
});
source.oninput = (event) => {
  if (isComposing) return draw(); // the letters are shown, but are no edit yet
  takeTyped(TYPING.includes(event.inputType));
  if (event.inputType === "insertText") showCompletions();
  else hideCompletions();
};
source.onkeydown = (event) => {
  const from = { z: "done", Z: "undone", y: "undone" }[shortcut(event)];
  if (from) event.preventDefault(), takeBack(from);
  else completionKey(event);
};
source.onblur = source.onclick = hideCompletions;
document.addEventListener("selectionchange", () => document.activeElement === source && showHelp());
byId("undo").onclick = () => takeBack("done");
byId("redo").onclick = () => takeBack("undone");
byId("take-theirs").onclick = () => settleConflict(false);
byId("keep-mine").onclick = () => settleConflict(true);

fileEvents.addEventListener("saving", () => (typedTo = null));
fileEvents.addEventListener("conflict", (event) => show(event.detail));
fileEvents.addEventListener("listed", () => {
  const state = files.map((file) => file.version + file.text).join();
  if (state === checked && files.includes(current)) return void (byId("conflict").hidden = !current.conflict);
  checked = state;
  show(files.includes(current) ? current : files[0]);
  checkNow();
});
