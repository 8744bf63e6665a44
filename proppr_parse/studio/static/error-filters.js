// The filters over the dev errors that rules of any kind have: which view, against which run, and a word.

import { byId, onTyped } from "./dom.js";
import { ask } from "./server.js";
import { run } from "./training.js";

let listedFor = null;

export async function filters() {
  if (listedFor !== run.number) {
    listedFor = run.number;
    const earlier = (await ask("runs")).runs.filter(({ number }) => number < run.number).reverse();
    byId("against").replaceChildren(...earlier.map(({ number }) => new Option(`since run ${number}`, number)));
  }
  const view = byId("view").value;
  byId("against").hidden = !["fixed", "broken"].includes(view) || !byId("against").length;
  return { view, against: Number(byId("against").value) || null, word: byId("word").value.trim() };
}

export function showCounts(counts) {
  for (const option of byId("view").options) {
    option.text = `${option.text.replace(/ \(.*/, "")} (${counts[option.value]})`;
  }
}

export function onFiltered(callback) {
  onTyped(byId("filters"), callback);
  byId("filters").onsubmit = (event) => event.preventDefault();
}
