// The tree that is open: where it came from, the corrections made to it, and saving it.

import { pictureWidth } from "./panes.js";
import { ask, latestOnly } from "./server.js";
import { recall, recallAll, remember, warnOnLeavingIf } from "./unsaved.js";

const askParse = latestOnly("parse");
let lastAsked = Promise.resolve();
const parse = (body) => (lastAsked = askParse(body));

export const treeEvents = new EventTarget();

// Has the post's `text`, its `tokens`, the key of the `saved` tree that it began as, and whether it `isCorrected`.
// It `keepsArcs` once any of them is the user's, so that a change of words parses only those words again.
export let tree = null;
// The server's picture of it, with what the run in use makes of each word.
export let view = null;
let source = null;
let earlier = [];

const nameFor = (text) => `tree:${text.replace(/\s/g, "")}`;
const plain = (tokens) => tokens.map(({ form, tag, head, label, kind }) => ({ form, tag, head, label, kind }));

export const unsavedTrees = () => recallAll("tree:");
export const canUndo = () => earlier.length > 0;

// `from` has a post's `text` and maybe `split`, or the key of a `saved` tree. Unsaved corrections to it come back.
export async function openTree(from) {
  const answer = await parse({ ...from, width: pictureWidth() });
  if (!answer) return;
  [source, earlier] = [from, []];
  const unsaved = recall(nameFor(answer.text));
  tree = unsaved ?? startingTree(answer);
  treeEvents.dispatchEvent(new Event("opened"));
  if (!unsaved) return display(answer);
  const words = answer.tokens.map((token) => token.form);
  const isRecut = from.split && words.join(" ") !== tree.tokens.map((token) => token.form).join(" ");
  return isRecut ? changeWords(words) : redraw();
}

// For a new run or width. It waits for what she has asked, which it would otherwise overtake.
export async function refreshTree() {
  for (let awaited; awaited !== lastAsked; ) await (awaited = lastAsked).catch(() => {});
  if (tree) await (tree.isCorrected || tree.saved ? redraw() : reparse());
}

export function changeToken(number, change) {
  const token = { ...tree.tokens[number - 1], ...change };
  if ("head" in change && (token.head === 0 || token.label === "root")) token.label = token.head ? "dep" : "root";
  correct({ tokens: tree.tokens.with(number - 1, token), keepsArcs: true });
  return redraw();
}

export async function changeWords(words) {
  const answer = await parse({ ...request(), words, keepArcs: tree.keepsArcs });
  if (!answer) return;
  correct({ tokens: plain(answer.tokens) });
  display(answer);
}

export function undoCorrection() {
  if (!canUndo()) return;
  setTree(earlier.pop());
  return redraw();
}

export async function discardCorrections() {
  const answer = await parse({ text: tree.text, width: pictureWidth() });
  if (!answer) return;
  earlier.push(tree);
  source = { text: tree.text };
  setTree(startingTree(answer));
  display(answer);
}

// Unless it `replacesAny`, a tree of this post that the user has not seen is left alone, and the save refused.
export async function saveTree(replacesAny) {
  const sent = tree;
  const seen = replacesAny ? {} : { seen: sent.saved ? [sent.saved] : [] };
  const { saved, notices } = await ask("keep", { text: sent.text, tokens: sent.tokens, ...seen });
  const name = nameFor(sent.text);
  const latest = recall(name);
  remember(name, latest && latest !== sent ? { ...latest, saved } : null); // it may have been corrected meanwhile
  if (nameFor(tree.text) === name) {
    tree = recall(name) ?? { ...sent, saved, isCorrected: false, keepsArcs: true };
    earlier = earlier.map((each) => ({ ...each, saved, isCorrected: true }));
    treeEvents.dispatchEvent(new Event("changed"));
  }
  return notices;
}

export function noteDeleted(key) {
  if (tree?.saved === key) tree = { ...tree, saved: null };
}

const request = () => ({ text: tree.text, tokens: tree.tokens, width: pictureWidth() });

function startingTree({ text, tokens, saved }) {
  return { text, tokens: plain(tokens), saved, isCorrected: false, keepsArcs: Boolean(saved) };
}

function correct(change) {
  earlier.push(tree);
  setTree({ ...tree, ...change, isCorrected: true });
}

function setTree(next) {
  tree = next;
  remember(nameFor(tree.text), tree.isCorrected ? tree : null);
}

async function reparse() {
  const answer = await parse({ ...(source.saved ? { text: tree.text } : source), width: pictureWidth() });
  if (!answer) return;
  tree = startingTree(answer);
  display(answer);
}

const redraw = async () => display(await parse(request()));

function display(answer) {
  if (!answer) return;
  view = answer;
  treeEvents.dispatchEvent(new Event("changed"));
}

warnOnLeavingIf(() => tree?.isCorrected);
