// Completion of predicate names in the editor, and a line of help for the built-in one at the caret.

import { byId, element, faint, isComposingKey } from "./dom.js";
import { builtIns, files } from "./files.js";

const FEWEST_LETTERS = 2;
const MOST_OFFERED = 8;
const ROOM_FOR_FAULTS = 60;
const source = byId("source");
const menu = byId("completions");

let offered = [];
let chosen = 0;

const lineBeforeCaret = () => source.value.slice(0, source.selectionStart).split("\n").at(-1);
const withoutQuoted = (text) => text.replace(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g, "''");
const nameBeforeCaret = () => withoutQuoted(lineBeforeCaret()).match(/^[^%]*?(?<![\w'"])([a-z]\w*)$/)?.[1] ?? "";
const stem = ({ call, name }) => (call.includes("(") ? call.slice(0, call.indexOf("(")) : name);

function ownPredicates() {
  const heads = files.flatMap((file) => [...file.text.matchAll(/^([a-z]\w*)\([^()\n]*\)(?=\s*(?::-|\.))/gm)]);
  return [...new Map(heads.map(([call, name]) => [name, { name, call, meaning: "" }])).values()];
}

export function showCompletions() {
  const typed = nameBeforeCaret();
  const isAtEnd = !/[\w(]/.test(source.value.charAt(source.selectionStart));
  if (typed.length < FEWEST_LETTERS || !isAtEnd) return hideCompletions();
  const all = [...builtIns, ...ownPredicates()];
  offered = all.filter(({ name }) => name.startsWith(typed) && name !== typed).slice(0, MOST_OFFERED);
  if (!offered.length) return hideCompletions();
  choose(0);
  placeMenu();
}

export function hideCompletions() {
  offered = [];
  menu.hidden = true;
}

export function completionKey(event) {
  if (!offered.length || isComposingKey(event) || event.shiftKey) return;
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move) choose((chosen + move + offered.length) % offered.length);
  else if (event.key === "Tab" || event.key === "Enter") accept(offered[chosen]);
  else if (event.key === "Escape") hideCompletions();
  else return /^(Arrow|Home|End|Page)/.test(event.key) && hideCompletions();
  event.preventDefault();
}

export function showHelp() {
  const rest = source.value.slice(source.selectionStart).match(/^\w*/)[0];
  const line = withoutQuoted(lineBeforeCaret() + rest);
  const names = [line.match(/\w+$/)?.[0], line.match(/(\w+)#?\([^()]*$/)?.[1]];
  const found = offered[chosen] ?? names.map((name) => builtIns.find((each) => each.name === name)).find(Boolean);
  byId("help").replaceChildren(...(found ? [element("code", {}, found.call), " ", faint(found.meaning)] : []));
}

function choose(at) {
  chosen = at;
  const items = offered.map((each, place) => {
    const onmousedown = (event) => (event.preventDefault(), accept(each)); // a click would take the focus first
    return element("li", { role: "option", ariaSelected: String(place === at), onmousedown }, each.call);
  });
  menu.replaceChildren(...items);
  menu.hidden = false;
  showHelp();
}

function accept(predicate) {
  const caret = source.selectionStart;
  source.setRangeText(`${stem(predicate)}(`, caret - nameBeforeCaret().length, caret, "end");
  source.dispatchEvent(new InputEvent("input", { inputType: "insertReplacementText" }));
  showHelp();
}

// The highlighted copy of the text lies under the real one, so its piece at the caret shows where that is.
function placeMenu() {
  const lines = source.value.slice(0, source.selectionStart).split("\n");
  const row = byId("highlighted").children[lines.length - 1];
  let remaining = lines.at(-1).length;
  const piece = [...row.children].find((span) => (remaining -= span.textContent.length) <= 0) ?? row;
  const [at, view] = [piece, byId("editor")].map((each) => each.getBoundingClientRect());
  const fitsBelow = at.bottom + menu.offsetHeight + ROOM_FOR_FAULTS <= view.bottom;
  const top = fitsBelow ? at.bottom : Math.max(view.top, at.top - menu.offsetHeight);
  menu.style.left = `${Math.max(0, Math.min(at.left - view.left, view.width - menu.offsetWidth - 16))}px`;
  menu.style.top = `${top - view.top + byId("editor").scrollTop}px`;
}
