// A row for each word of the open tree, in which its head, label and tag are chosen and it is split or joined.

import { byId, element, faint, link } from "./dom.js";
import { changeToken, changeWords, tree, view } from "./tree.js";

const MOST_FILLED_AHEAD = 60; // a menu of every word for every word would stall a long post
const graphemes = new Intl.Segmenter();

let rows = new Map();
let shownFor = null;
let focusAfterRecut = null;

const nameOf = (number) => (number ? `${number}:${view.tokens[number - 1].form}` : "ROOT");
const hasLabels = () => view.labels.length > 0;

// Rows are made anew only for other words, so that they keep their order and the focus while she works.
export function showWords(onExplain) {
  const isSorted = byId("by-certainty").checked;
  const shown = JSON.stringify([view.tokens.map(({ form, isWord }) => [form, isWord]), view.run, isSorted]);
  if (shown !== shownFor) {
    shownFor = shown;
    const focused = focusAfterRecut ?? document.activeElement.id;
    const words = view.tokens.flatMap((token, at) => (token.isWord ? [at + 1] : []));
    const certainty = (number) => (isSorted ? view.tokens[number - 1].confidence ?? 0 : 0);
    rows = new Map(words.toSorted((a, b) => certainty(a) - certainty(b)).map((word) => [word, row(word, words, onExplain)]));
    const titles = ["", "Word", "Head", ...(hasLabels() ? ["Label"] : []), "Tag", "Parser"];
    byId("arcs").classList.toggle("labelled", hasLabels());
    byId("arcs").replaceChildren(element("div", {}, ...titles.map((title) => faint(title))), ...[...rows.values()].map((each) => each.node));
    if (focused) byId(focused)?.focus();
    focusAfterRecut = null;
  }
  for (const [word, { update }] of rows) update(view.tokens[word - 1]);
}

export function revealWord(word) {
  for (const [number, { node }] of rows) node.classList.toggle("selected", number === word);
  const [node, list] = [rows.get(word)?.node, byId("arcs")];
  if (node) list.scrollTop = node.offsetTop - list.clientHeight / 2;
}

function row(word, words, onExplain) {
  const isShort = words.length <= MOST_FILLED_AHEAD;
  const menus = {
    head: menu(word, "head", [0, ...words.filter((head) => head !== word)], nameOf, isShort),
    ...(hasLabels() && { label: menu(word, "label", view.labels, String, isShort) }),
    tag: menu(word, "tag", view.tags, String, isShort),
  };
  const opinion = element("span", { className: "opinion" });
  const number = link(String(word), () => onExplain(word), { title: "Explain" });
  const node = element("div", {}, number, letters(word), ...Object.values(menus).map((each) => each.node), opinion);
  node.dataset.token = word;

  function update(token) {
    for (const [name, each] of Object.entries(menus)) each.setValue(token[name]);
    const isOverruled = token.head !== token.parsedHead || (hasLabels() && token.label !== token.parsedLabel);
    const parsed = `${nameOf(token.parsedHead ?? 0)} ${hasLabels() ? token.parsedLabel : ""}`;
    const score = token.confidence ?? 0;
    opinion.replaceChildren(isOverruled ? faint(parsed) : element("meter", { value: score, title: score.toFixed(2) }));
  }

  return { node, update };
}

function menu(word, name, choices, textOf, fillsAhead) {
  const node = element("select", { id: `${name}-${word}`, ariaLabel: `${name} of ${nameOf(word)}` });
  let value;
  let isFull = fillsAhead;

  function fill() {
    const listed = new Set(isFull ? [...choices, value] : [value]);
    node.replaceChildren(...[...listed].map((each) => new Option(textOf(each), each, false, each === value)));
  }

  function setValue(next) {
    value = next;
    node.value = next;
    if (node.selectedIndex < 0) fill();
  }

  node.onfocus = node.onpointerdown = () => {
    if (!isFull) (isFull = true), fill();
  };
  node.onchange = () => changeToken(word, { [name]: name === "head" ? Number(node.value) : node.value });
  return { node, setValue };
}

// The word, with a button to split it between any two letters, and one to join the next word to it.
function letters(word) {
  const [{ form }, next] = view.tokens.slice(word - 1);
  const recut = (count, ...pieces) => () => {
    focusAfterRecut = `head-${word}`;
    return changeWords(tree.tokens.map((token) => token.form).toSpliced(word - 1, count, ...pieces));
  };
  const button = (className, title, onclick) => element("button", { className, title, ariaLabel: title, onclick });
  const parts = [...graphemes.segment(form)].flatMap(({ segment, index }) => {
    const pieces = [form.slice(0, index).trim(), form.slice(index).trim()];
    return pieces.every(Boolean) ? [button("split", `Split into ${pieces.join(" ")}`, recut(1, ...pieces)), segment] : [segment];
  });
  if (next) parts.push(button("join", `Join into ${form + next.form}`, recut(2, form + next.form)));
  return element("span", { className: "letters", lang: "zh" }, ...parts);
}
