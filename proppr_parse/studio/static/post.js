// Parsing any post, correcting its heads, and saving its tree.

import { byId, download, element, link, notify } from "./dom.js";
import { ask, latestOnly } from "./server.js";
import { run, runs, treebank, watch } from "./training.js";
import { clickedToken, select, showWhy } from "./why.js";

const MOST_FILLED_AHEAD = 150; // a menu of every word for every word would stall a very long post
const parse = latestOnly("parse");

let post = null;
let parsed = null;
let corrections = new Map();
let question = null;

const heads = () => [...corrections].map(([token, head]) => ({ token, head }));
const nameOf = (number) => (number ? `${number}:${parsed.tokens[number - 1].form}` : "ROOT");
const forms = (answer) => JSON.stringify(answer?.tokens.map((token) => token.form));

function startOver() {
  corrections = new Map();
  closeWhy();
}

async function parseTyped() {
  post = { text: byId("text").value, split: byId("split").checked };
  startOver();
  if (run) await parseAgain();
}

async function parseAgain() {
  const answer = await parse({ ...post, heads: [] });
  if (!answer) return;
  // Corrections outlast a new run, unless it splits the post into other words.
  if (forms(answer) !== forms(parsed)) startOver();
  show(corrections.size ? await parse({ ...post, heads: heads() }) : answer);
  if (question) await explain(question.token, question.head);
}

function show(answer) {
  if (!answer) return;
  parsed = answer;
  byId("parsed").hidden = !parsed.tokens.length;
  byId("tree").innerHTML = parsed.svg; // built by the server as XML, with all text escaped
  Object.assign(byId("tree-fault"), { hidden: !parsed.fault, textContent: parsed.fault });
  byId("keep").disabled = Boolean(parsed.fault);
  byId("kept").textContent = `to ${treebank.name}, for the next run to learn from`;
  const words = parsed.tokens.map((token, at) => ({ ...token, number: at + 1 })).filter((token) => token.isWord);
  const choices = [0, ...words.map((word) => word.number)];
  const focused = document.activeElement.id;
  byId("arcs").replaceChildren(...words.sort((a, b) => a.confidence - b.confidence).map((word) => arcRow(word, choices)));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function arcRow(word, choices) {
  const option = (head) => new Option(nameOf(head), head, false, head === word.head);
  const menu = element("select", { id: `head-${word.number}`, ariaLabel: `Head of ${nameOf(word.number)}` });
  const fill = () => menu.replaceChildren(...choices.filter((head) => head !== word.number).map(option));
  if (choices.length <= MOST_FILLED_AHEAD) fill();
  else menu.append(option(word.head));
  menu.onfocus = () => menu.length === 1 && fill();
  menu.onchange = () => correct(word.number, Number(menu.value));
  const was = word.head === word.parsedHead ? "" : `was ${nameOf(word.parsedHead)}`;
  return element(
    "div",
    {},
    link(nameOf(word.number), () => explain(word.number, corrections.get(word.number))),
    menu,
    element("meter", { value: word.confidence }),
    word.confidence.toFixed(2),
    element("span", { className: "faint" }, was),
  );
}

async function correct(token, head) {
  corrections.set(token, head);
  show(await parse({ ...post, heads: heads() }));
  await explain(token, head);
}

function explain(token, head) {
  question = { token, head };
  select(byId("tree"), token);
  return showWhy(byId("post-why"), { ...post, ...question }, closeWhy);
}

function closeWhy() {
  question = null;
  select(byId("tree"), null);
  byId("post-why").replaceChildren();
}

byId("tree").onclick = (event) => {
  const token = clickedToken(event);
  if (!token) return;
  if (event.shiftKey && question && token !== question.token) explain(question.token, token);
  else explain(token, corrections.get(token));
};
byId("tree").onmousedown = (event) => event.shiftKey && event.preventDefault(); // or it would select text
byId("post-form").onsubmit = (event) => (event.preventDefault(), parseTyped());
byId("split").onchange = parseTyped;
byId("download-svg").onclick = () => download("tree.svg", new Blob([parsed.svg], { type: "image/svg+xml" }));
byId("keep").onclick = async () => {
  const { notices } = await ask("keep", { ...post, heads: heads(), run: parsed.run });
  notices.forEach(notify);
  await watch();
  byId("kept").textContent = `Saved. Trees in ${treebank.name}: ${treebank.trees}. Retrain to learn from them.`;
};
runs.addEventListener("finished", () => (post ? parseAgain() : parseTyped()));
