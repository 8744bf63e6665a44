// The browser of dev errors.

import { byId, element, link } from "./dom.js";
import { latestOnly } from "./server.js";
import { run, runs } from "./training.js";
import { clickedToken, select, showWhy } from "./why.js";

const askErrors = latestOnly("errors");
let page = 0;

export async function showErrors(wanted = page) {
  if (!run || byId("errors").hidden) return;
  const [view, tags, word] = ["view", "tags", "word"].map((id) => byId(id).value);
  const answer = await askErrors({ view, tags, word: word.trim(), page: wanted });
  if (!answer) return;
  for (const option of byId("view").options) {
    option.text = `${option.text.replace(/ \(.*/, "")} (${answer.counts[option.value]})`;
  }
  const counts = new Map(answer.tags);
  if (tags && !counts.has(tags)) counts.set(tags, 0);
  const pairs = [...counts].map(([pair, count]) => new Option(`${pair} (${count})`, pair, false, pair === tags));
  byId("tags").replaceChildren(new Option("Any tags", ""), ...pairs);
  byId("sentences").replaceChildren(...(answer.pages ? answer.sentences.map(entry) : ["No dev arc is like that."]));
  page = answer.page;
  byId("pager").hidden = answer.pages < 2;
  byId("page").textContent = `page ${page + 1} of ${answer.pages}`;
  byId("earlier").disabled = page === 0;
  byId("later").disabled = page + 1 >= answer.pages;
}

function entry({ index, id, forms, gold, tokens, svg }) {
  const picture = element("div", { className: "picture", innerHTML: svg }); // all its text is escaped
  const why = element("div");

  function explain(token) {
    select(picture, token);
    return showWhy(why, { dev: index, token, head: gold[token - 1] }, () => select(picture, null));
  }

  picture.onclick = (event) => clickedToken(event) && explain(clickedToken(event));
  const links = tokens.map((token) => link(`${token}:${forms[token - 1]}`, () => explain(token)));
  return element("div", { className: "sentence" }, element("p", { className: "faint" }, id, ...links), picture, why);
}

async function turnTo(wanted) {
  await showErrors(wanted);
  byId("filters").scrollIntoView({ block: "nearest" });
}

byId("filters").oninput = () => showErrors(0);
byId("filters").onsubmit = (event) => event.preventDefault();
byId("earlier").onclick = () => turnTo(page - 1);
byId("later").onclick = () => turnTo(page + 1);
runs.addEventListener("finished", () => showErrors());
