// The rule files: their text, their undo steps, and changes made by other editors. An edit is never dropped.

import { ask } from "./server.js";
import { UndoSteps } from "./undo.js";
import { recall, recallAll, remember, warnOnLeavingIf } from "./unsaved.js";

export const fileEvents = new EventTarget();
export let files = [];
export let builtIns = [];
const known = new Map();
let saves = 0;

// `saved` is the text on disk as it was at `version`. `conflict` is a newer one that an unsaved edit stands against.
class RuleFile {
  constructor({ name, text, saved = text, version, steps }) {
    Object.assign(this, { name, text, saved, version, steps: new UndoSteps(steps), readOnly: null, conflict: null });
    known.set(name, this);
  }

  get isUnsaved() {
    return this.text !== this.saved;
  }

  edit(text, joinsLast = false) {
    if (text === this.text) return;
    this.steps.record(this.text, text, joinsLast);
    this.text = text;
    this.remember();
  }

  takeBack(from) {
    const { text, caret } = this.steps.takeBack(from, this.text);
    this.text = text;
    this.remember();
    return caret;
  }

  // Whichever text loses can still be had by undoing.
  settleConflict(keepsMine) {
    const [mine, { text, version }] = [this.text, this.conflict];
    Object.assign(this, { saved: text, version, conflict: null });
    this.edit(text);
    if (keepsMine) this.edit(mine);
  }

  // `sent` is the text that this page has just saved, if any.
  takeIn({ text, version, readOnly }, sent) {
    const isOurs = text === this.text || text === sent;
    this.readOnly = readOnly;
    if (!isOurs && this.isUnsaved) {
      this.conflict = version === this.version ? null : { text, version };
      return;
    }
    if (!isOurs) this.steps.record(this.text, (this.text = text));
    const stored = recall(`rules:${this.name}`);
    Object.assign(this, { saved: text, version, conflict: null });
    if (stored && stored.text !== stored.saved && stored.saved !== text) this.remember();
  }

  remember() {
    const { name, text, saved, version, steps } = this;
    remember(`rules:${name}`, structuredClone({ name, text, saved, version, steps }));
  }
}

export const edits = () => files.filter((file) => file.isUnsaved).map(({ name, text, version }) => ({ name, text, version }));

export async function loadFiles() {
  if (!known.size) recallAll("rules:").forEach((stored) => new RuleFile(stored));
  const savesBefore = saves;
  const answer = await ask("files");
  if (saves === savesBefore) merge(answer); // a listing from before a save is stale
}

export async function saveFiles() {
  const sent = edits();
  fileEvents.dispatchEvent(new Event("saving"));
  try {
    const answer = await ask("save", { files: sent });
    saves += 1;
    merge(answer, sent);
    return answer.notices;
  } catch (error) {
    merge(await ask("files"));
    const conflicted = files.find((file) => file.conflict);
    if (conflicted) fileEvents.dispatchEvent(new CustomEvent("conflict", { detail: conflicted }));
    throw error;
  }
}

// Gives each file the text that it had `then`, as one edit. Returns the names of those that are read-only.
export function restoreFiles(listed) {
  const differing = listed.map((onDisk) => [takenIn(onDisk), onDisk.then]).filter(([file, then]) => file.text !== then);
  for (const [file, then] of differing.filter(([file]) => !file.readOnly)) {
    if (file.conflict) file.settleConflict(false);
    file.edit(then);
  }
  list(files);
  return differing.filter(([file]) => file.readOnly).map(([file]) => file.name);
}

function takenIn(onDisk, sent = []) {
  const file = known.get(onDisk.name) ?? new RuleFile(onDisk);
  file.takeIn(onDisk, sent.find((edit) => edit.name === file.name)?.text);
  return file;
}

function merge(answer, sent) {
  builtIns = answer.help;
  const included = answer.files.map((onDisk) => takenIn(onDisk, sent));
  for (const { name, text } of sent ?? []) {
    const file = known.get(name);
    if (!included.includes(file)) Object.assign(file, { saved: text }).remember();
  }
  list(included);
}

// A file that is no longer included keeps its tab while it has an unsaved edit.
function list(included) {
  files = [...new Set([...included, ...[...known.values()].filter((file) => file.isUnsaved)])];
  fileEvents.dispatchEvent(new Event("listed"));
}

warnOnLeavingIf(() => files.some((file) => file.isUnsaved));
addEventListener("focus", () => files.length && loadFiles());
