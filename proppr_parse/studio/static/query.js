// The pane that runs a query over the dev trees.

import { byId, counted, element, faint, link, onTyped, submitOnEnter } from "./dom.js";
import { addPane, pager, pictureWidth } from "./panes.js";
import { mark, treePicture } from "./picture.js";
import { latestOnly } from "./server.js";
import { run } from "./training.js";
import { recall, remember } from "./unsaved.js";

const askMatches = latestOnly("query");
const note = (text) => element("p", { className: "note" }, text);
let page = 0;

async function showMatches(wanted = page) {
  const goals = byId("goals").value.trim() || byId("goals").placeholder;
  const holder = byId("matches");
  if (!run) return holder.replaceChildren("The query will be run when the first run has finished.");
  const asked = { goals, parsed: byId("searched").value === "parsed", page: wanted, width: pictureWidth() };
  const answer = await askMatches(asked).catch((error) => holder.replaceChildren(note(error.message)));
  if (!answer) return;
  page = answer.page;
  const summary = `${answer.matches.toLocaleString("en")} ${answer.matches === 1 ? "match" : "matches"} in ${counted(answer.trees, "tree")}`;
  holder.replaceChildren(
    element("p", { id: "match-count" }, summary),
    ...answer.notices.map(note),
    ...answer.sentences.map(entry),
    pager(answer, showMatches, ["Shorter", "Longer"]),
  );
}

function entry({ id, matches, count, svg }) {
  const picture = treePicture(svg, matches[0].tokens);
  const text = (values) => values.map(([name, value]) => `${name} = ${value ?? "none"}`).join(", ");
  const links = matches.map(({ values, tokens }) => link(text(values), () => mark(picture, tokens)));
  const more = count > matches.length ? faint(` and ${count - matches.length} more`) : "";
  return element("div", { className: "sentence" }, element("p", { className: "faint" }, id, ...links, more), picture);
}

byId("goals").value = recall("goals") ?? "";
onTyped(byId("goals"), () => remember("goals", byId("goals").value));
submitOnEnter(byId("goals"), () => showMatches(0));
byId("searched").onchange = () => showMatches(0);
addPane("query", showMatches);
