// A post with its opinions marked, and the reasons for and against each.

import { element, faint, link, table } from "./dom.js";
import { latestOnly } from "./server.js";
import { showExplanation } from "./why.js";

const explain = latestOnly("explain");

// Spans count characters as Python does.
function markedPost(text, opinions) {
  const holds = (name, at) => opinions.some(({ [`${name}_span`]: span }) => span && span[0] <= at && at < span[1]);
  const post = element("div", { className: "post", lang: "zh" });
  [...text].forEach((character, at) => {
    const className = holds("aspect", at) ? "aspect" : holds("opinion", at) ? "said" : "";
    if (post.lastChild?.className !== className) post.append(element("span", { className }));
    post.lastChild.append(character);
  });
  post.normalize();
  return post;
}

// An opinion may have a `kind`, which is missed or wrong.
export function opinionEntry(text, opinions) {
  const why = element("div");
  const rows = opinions.map(({ kind, aspect, opinion, polarity, confidence }) =>
    element(
      "p",
      { className: "triple" },
      kind ? element("span", { className: `role ${kind}` }, kind) : "",
      link(`${aspect} → ${opinion}`, () => showReasons(why, { text, aspect, opinion })),
      faint(polarity, confidence === null ? "" : `, ${confidence.toFixed(2)}`),
    ),
  );
  return element("div", { className: "sentence" }, markedPost(text, opinions), ...rows, why);
}

export async function showReasons(holder, question) {
  const answer = await explain(question);
  if (!answer) return;
  const none = element("p", {}, "The taggers propose no pair. Name an aspect and an opinion to ask why not.");
  showExplanation(holder, answer.accounts.length ? answer.accounts.flatMap(account) : [none], []);
}

function account({ aspect, opinion, outcome, reason, taggers, polarity, verdict_evidence, polarity_evidence }) {
  const chances = (each) => Object.entries(each).map(([tagger, chance]) => `${tagger} ${chance.toFixed(2)}`).join(", ");
  return [
    element("h2", {}, `${aspect} → ${opinion}${polarity ? `: ${polarity}` : ""}`),
    element("p", {}, `${["found", "forced"].includes(outcome) ? "Found" : "Not found"}: ${reason}.`),
    faint(Object.entries(taggers).map(([role, each]) => `As an ${role}: ${chances(each)}.`).join(" ")),
    evidence("For and against the pair", verdict_evidence),
    evidence(`For and against ${polarity}`, polarity_evidence),
  ];
}

function evidence(title, features) {
  const rows = features.map(({ feature, effect, file, line }) => {
    const place = element("span", { className: "place" }, `${file}:${line}`);
    Object.assign(place.dataset, { file, line });
    const weight = element("span", { className: `weight ${effect > 0 ? "for" : "against"}` }, `${effect > 0 ? "+" : ""}${effect.toFixed(2)}`);
    return [[weight, " ", element("code", {}, feature)], place];
  });
  return rows.length ? table([title, ""], rows) : "";
}
