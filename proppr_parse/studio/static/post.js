// The pane in which a post is parsed, explained, corrected and saved.

import { byId, download, link, notify, notifyAll, onTyped, shortcut, submitOnEnter } from "./dom.js";
import { addPane, showPane } from "./panes.js";
import { reveal, select, tokenAt } from "./picture.js";
import { ask } from "./server.js";
import { run, status } from "./training.js";
import { canUndo, changeToken, discardCorrections, openTree, refreshTree, saveTree } from "./tree.js";
import { tree, treeEvents, undoCorrection, view } from "./tree.js";
import { recall, remember } from "./unsaved.js";
import { showWhy } from "./why.js";
import { revealWord, showWords } from "./words.js";

let waiting = recall("post") ?? { text: byId("text").value }; // what to open once there is a run
let question = null;
let explainedFor = null;
let draggedFrom = null;

export async function openInPost(from) {
  waiting = from;
  byId("correcting").open = true;
  await showPane("post");
  if (run) takeOverBox();
}

function takeOverBox() {
  byId("text").value = tree.text;
  byId("split").checked = false;
  remember("post", { text: tree.text });
}

function refresh() {
  byId("post-status").textContent = run ? "" : "The post will be parsed when the first run has finished.";
  if (!run) return;
  const from = waiting;
  waiting = null;
  return from ? openTree(from) : refreshTree();
}

const typed = () => ({ text: byId("text").value, split: byId("split").checked });

function parseTyped() {
  waiting = typed();
  remember("post", waiting);
  return refresh();
}

function show() {
  byId("parsed").hidden = !view.tokens.length;
  byId("tree").innerHTML = view.svg;
  showFault(view.fault ?? (view.refusal && `It cannot be saved: ${view.refusal}.`));
  byId("keep").disabled = Boolean(view.fault ?? view.refusal);
  byId("undo-correction").disabled = !canUndo();
  byId("discard").disabled = !tree.isCorrected;
  const { name } = status.treebank;
  const savedState = tree.saved ? `Saved in ${name}. Retrain to learn from any change.` : `to ${name}`;
  byId("kept").textContent = tree.isCorrected ? "Not saved yet. Your corrections are kept until you save or discard them." : savedState;
  byId("whose").textContent = tree.isCorrected ? "Your corrections, not saved" : tree.saved ? "Your saved tree" : `Run ${view.run}`;
  showWords(explain);
  select(byId("tree"), Number(document.activeElement.closest("#arcs [data-token]")?.dataset.token));
  if (question && explainedFor !== words()) closeWhy();
  if (question) explain(question.token, question.head, true);
}

function showFault(text, ...actions) {
  byId("tree-fault").hidden = !text;
  byId("tree-fault").replaceChildren(text ?? "", ...actions);
}

const words = () => tree.tokens.map((token) => token.form).join(" ");

// Where she has overruled the parser, the question is why it did not choose as she did.
function explain(token, askedHead, isQuiet = false) {
  const { head, label, parsedHead, parsedLabel, isWord } = view.tokens[token - 1];
  [question, explainedFor] = [{ token, head: askedHead }, words()];
  select(byId("tree"), token);
  if (!isQuiet) revealWord(token);
  const isAboutLabel = run.hasLabels && isWord && askedHead === undefined && head === parsedHead && label !== parsedLabel;
  const asked = { head: askedHead ?? (head === parsedHead ? null : head), label: label === parsedLabel ? null : label };
  const whole = { text: tree.text, tokens: tree.tokens, token, ...asked, about: isAboutLabel ? "label" : "head" };
  return showWhy(byId("post-why"), whole, { onClose: closeWhy, isQuiet });
}

function closeWhy() {
  question = null;
  select(byId("tree"), null);
  byId("post-why").replaceChildren();
}

async function save(replacesAny = false) {
  try {
    notifyAll(await saveTree(replacesAny));
  } catch (error) {
    showFault(`Not saved: ${error.message}. `, error.isConflict ? link("Replace that tree with this one", () => save(true)) : "");
    byId("tree-fault").scrollIntoView({ block: "nearest" });
  }
}

async function offerNext() {
  if (!run) return refresh();
  byId("post-status").textContent = `Looking for the least certain post in ${status.posts}…`;
  const looking = ask("next", { skipped: recall("skipped") ?? [] });
  const { post } = await looking.finally(() => (byId("post-status").textContent = ""));
  if (!post) return notify(`Every post in ${status.posts} is saved or skipped.`);
  await openInPost({ text: post.text });
  byId("post-status").textContent = `Line ${post.line} of ${status.posts}. Its arcs score ${post.certainty.toFixed(2)} on average.`;
}

treeEvents.addEventListener("opened", () => {
  closeWhy();
  byId("tree").scrollTop = byId("arcs").scrollTop = 0;
});
treeEvents.addEventListener("changed", show);
byId("tree").onmousedown = (event) => {
  event.preventDefault(); // or it would select text
  draggedFrom = tokenAt(event);
};
byId("tree").onmouseup = (event) => {
  const [word, head] = [draggedFrom, event.target.closest(".word") && tokenAt(event)];
  draggedFrom = null;
  if (!word || !head || word === head || ![word, head].every((each) => view.tokens[each - 1].isWord)) return;
  byId("correcting").open = true;
  return changeToken(word, { head });
};
byId("tree").onclick = (event) => {
  const token = tokenAt(event);
  if (!token) return;
  return event.shiftKey && question && token !== question.token ? explain(question.token, token) : explain(token);
};
byId("arcs").addEventListener("focusin", (event) => {
  select(byId("tree"), tokenAt(event));
  if (tokenAt(event)) reveal(byId("tree"), tokenAt(event));
});
byId("correcting").onkeydown = (event) => {
  const button = byId({ enter: "keep", z: "undo-correction" }[shortcut(event)]);
  if (button) event.preventDefault(), button.click();
};
submitOnEnter(byId("text"), parseTyped);
onTyped(byId("text"), () => remember("post", typed()));
byId("split").onchange = parseTyped;
byId("by-certainty").onchange = () => showWords(explain);
byId("keep").onclick = () => save();
byId("undo-correction").onclick = undoCorrection;
byId("discard").onclick = discardCorrections;
byId("download-svg").onclick = () => download("tree.svg", new Blob([view.svg], { type: "image/svg+xml" }));
byId("next-post").onclick = offerNext;
byId("skip-post").onclick = () => {
  if (tree) remember("skipped", [...(recall("skipped") ?? []), tree.text]);
  return offerNext();
};

byId("queue").hidden = !status.posts;
byId("text").value = waiting.text;
byId("split").checked = Boolean(waiting.split);
addPane("post", refresh);
