// The pane of a parser's dev errors.

import { byId, element, link } from "./dom.js";
import { filters, onFiltered, showCounts } from "./error-filters.js";
import { addPane, pager, pictureWidth } from "./panes.js";
import { select, tokenAt, treePicture } from "./picture.js";
import { latestOnly } from "./server.js";
import { run } from "./training.js";
import { showWhy } from "./why.js";

const askErrors = latestOnly("errors");
let page = 0;

async function showErrors(wanted = page) {
  if (!run) return byId("sentences").replaceChildren("The errors will be here when the first run has finished.");
  byId("label").hidden = byId("measure").hidden = !run.hasLabels;
  const own = { tags: byId("tags").value, label: byId("label").value, withLabels: byId("measure").value === "labels" };
  const answer = await askErrors({ ...(await filters()), ...own, page: wanted, width: pictureWidth() });
  if (!answer) return;
  page = answer.page;
  showCounts(answer.counts);
  offer(byId("tags"), "Any tags", answer.tags);
  offer(byId("label"), "Any gold label", answer.labels);
  const entries = answer.pages ? answer.sentences.map(devEntry) : ["No dev arc is like that."];
  byId("sentences").replaceChildren(...entries, pager(answer, showErrors, ["Shorter", "Longer"]));
}

function offer(menu, any, pairs) {
  const [chosen, counts] = [menu.value, new Map(pairs)];
  if (chosen && !counts.has(chosen)) counts.set(chosen, 0);
  const options = [...counts].map(([name, count]) => new Option(`${name} (${count})`, name, false, name === chosen));
  menu.replaceChildren(new Option(any, ""), ...options);
}

function devEntry({ index, id, forms, gold, goldLabels, heads, tokens, former, svg }) {
  const picture = treePicture(svg, tokens);
  const why = element("div");
  const nameOf = (number) => (number ? `${number}:${forms[number - 1]}` : "ROOT");
  const withLabel = (head, label) => nameOf(head) + (run.hasLabels && head ? ` ${label}` : "");

  // A wrong arc is set against the gold one, and a fixed arc against what it was.
  function explain(token) {
    const [head, label] = former[token] ?? [gold[token - 1], goldLabels[token - 1]];
    const about = run.hasLabels && head === heads[token - 1] && tokens.includes(token) ? "label" : "head";
    select(picture, token);
    return showWhy(why, { dev: index, token, head, label, about }, { onClose: () => select(picture, null) });
  }

  picture.onclick = (event) => tokenAt(event) && explain(tokenAt(event));
  const links = tokens.map((token) => link(nameOf(token) + (former[token] ? `, was ${withLabel(...former[token])}` : ""), () => explain(token)));
  return element("div", { className: "sentence" }, element("p", { className: "faint" }, id, ...links), picture, why);
}

onFiltered(() => showErrors(0));
addPane("errors", showErrors);
