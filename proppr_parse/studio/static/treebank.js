// The pane that lists her trees, to search, open and delete them.

import { byId, counted, element, faint, link, notify, notifyAll, onTyped } from "./dom.js";
import { addPane, pager } from "./panes.js";
import { openInPost } from "./post.js";
import { ask, latestOnly } from "./server.js";
import { status } from "./training.js";
import { noteDeleted, unsavedTrees } from "./tree.js";

const askTrees = latestOnly("trees");
let page = 0;

async function showTrees(wanted = page) {
  const search = byId("tree-search").value.trim();
  const answer = await askTrees({ search, page: wanted });
  if (!answer) return;
  page = answer.page;
  const all = `${counted(answer.count, "tree")} in ${status.treebank.name}`;
  byId("tree-count").textContent = search ? `${answer.found} of ${all}` : all;
  const unsaved = page ? [] : unsavedTrees().filter((tree) => tree.text.includes(search));
  byId("saved-trees").replaceChildren(...unsaved.map(unsavedEntry), ...answer.trees.map(savedEntry), pager(answer, showTrees, ["Newer", "Older"]));
}

function entry(post, words, ...actions) {
  const texts = element("div", { lang: "zh" }, element("div", { className: "post" }, post), faint(words.join(" / ")));
  return element("div", { className: "saved-tree" }, texts, element("p", {}, ...actions));
}

function unsavedEntry({ text, tokens }) {
  const words = tokens.map((token) => token.form);
  return entry(text, words, element("span", { className: "role" }, "not saved"), link("Open", () => openInPost({ text })));
}

function savedEntry({ key, post, words, isInDev }) {
  const note = isInDev ? element("span", { className: "role" }, "in the dev set: not learned from") : "";
  return entry(post, words, note, link("Open", () => openInPost({ saved: key })), link("Delete", () => remove(key, post)));
}

async function remove(key, post) {
  notifyAll((await ask("trees/delete", { key }).finally(showTrees)).notices);
  noteDeleted(key);
  notify(`Deleted the tree of ${[...post].slice(0, 30).join("")}`, { label: "Undo", run: () => ask("trees/undelete", { key }).finally(showTrees) });
}

onTyped(byId("tree-search"), () => showTrees(0));
byId("tree-search").form.onsubmit = (event) => event.preventDefault();
addPane("trees", showTrees);
