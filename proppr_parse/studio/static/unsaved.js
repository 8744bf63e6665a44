// Work that is not saved yet. The server keeps a copy, so that it outlasts a reload and a restart.

import { ask } from "./server.js";

const PAUSE_BEFORE_SENDING = 250;

const items = new Map();
const unsent = new Set();
const reasonsToStay = [() => unsent.size > 0];
let sending = Promise.resolve();
let timer;

export async function loadUnsaved() {
  for (const [name, value] of Object.entries(await ask("unsaved"))) items.set(name, value);
}

export const recall = (name) => items.get(name) ?? null;

export const recallAll = (prefix) =>
  [...items].filter(([name, value]) => value && name.startsWith(prefix)).map(([, value]) => value);

// A value of null is forgotten.
export function remember(name, value) {
  items.set(name, value);
  unsent.add(name);
  clearTimeout(timer);
  timer = setTimeout(sendUnsaved, PAUSE_BEFORE_SENDING);
}

// One request at a time, so that an old value never lands on a newer one.
export function sendUnsaved() {
  sending = sending.catch(() => {}).then(async () => {
    const sent = [...unsent].map((name) => [name, items.get(name)]);
    if (sent.length) await ask("unsaved", { items: Object.fromEntries(sent) });
    for (const [name, value] of sent) if (items.get(name) === value) unsent.delete(name);
  });
  return sending;
}

export const warnOnLeavingIf = (reason) => reasonsToStay.push(reason);

function warn(event) {
  sendUnsaved();
  if (reasonsToStay.some((reason) => reason())) event.preventDefault();
}

addEventListener("beforeunload", warn);

// A studio that is started again on the same port has a new key, and only that part of the address changes.
addEventListener("hashchange", async () => {
  await sendUnsaved();
  removeEventListener("beforeunload", warn);
  location.reload();
});
