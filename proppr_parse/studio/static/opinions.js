// The panes of opinion rules: trying a post, and the opinions of the dev posts that are missed or wrong.

import { byId, element, onTyped, submitOnEnter } from "./dom.js";
import { filters, onFiltered, showCounts } from "./error-filters.js";
import { opinionEntry, showReasons } from "./opinion-view.js";
import { addPane, pager } from "./panes.js";
import { latestOnly } from "./server.js";
import { run } from "./training.js";
import { recall, remember } from "./unsaved.js";

const WAITING = "This waits for the first run to finish.";
const [extract, askErrors] = ["opinions", "errors"].map(latestOnly);
let page = 0;

async function showOpinions() {
  if (!run) return byId("found").replaceChildren(WAITING);
  const text = byId("review").value;
  const [aspect, opinion] = ["aspect", "opinion"].map((name) => byId(`asked-${name}`).value.trim());
  const answer = await extract({ text });
  if (!answer) return;
  const why = element("div");
  byId("found").replaceChildren(answer.opinions.length ? opinionEntry(text, answer.opinions) : "No opinion is found.", why);
  if (aspect || opinion || (text.trim() && !answer.opinions.length)) await showReasons(why, { text, aspect, opinion });
}

async function showErrors(wanted = page) {
  if (!run) return byId("sentences").replaceChildren(WAITING);
  const answer = await askErrors({ ...(await filters()), kind: byId("error-kind").value, page: wanted });
  if (!answer) return;
  page = answer.page;
  showCounts(answer.counts);
  const entries = answer.pages ? answer.posts.map(({ text, errors }) => opinionEntry(text, errors)) : ["No dev opinion is like that."];
  byId("sentences").replaceChildren(...entries, pager(answer, showErrors, ["Shorter", "Longer"]));
}

byId("review").value = recall("review") ?? byId("review").value;
byId("view").options[0].text = "All errors";
onTyped(byId("review"), () => remember("review", byId("review").value));
submitOnEnter(byId("review"), showOpinions);
onFiltered(() => showErrors(0));
addPane("opinions", showOpinions);
addPane("errors", showErrors);
