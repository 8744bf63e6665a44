// The pane of runs: their scores, the comparison of any two, and bringing back the rules of one.

import { byId, element, faint, link, notify, table } from "./dom.js";
import { restoreFiles } from "./files.js";
import { addPane } from "./panes.js";
import { change, signed } from "./scores.js";
import { ask, latestOnly } from "./server.js";
import { retrain, run, status } from "./training.js";

const askComparison = latestOnly("runs/compare");
const when = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
let newest = null;

async function showRuns() {
  const runs = (await ask("runs")).runs.reverse();
  const names = [...new Set(runs.flatMap((each) => each.measures.map((measure) => measure.name)))];
  const rows = runs.map((each) => runRow(each, names));
  byId("run-list").replaceChildren(runs.length ? table(["Run", ...names, "Changed", ""], rows) : "No run has finished yet.");
  byId("comparing").hidden = runs.length < 2;
  if (runs.length < 2 || newest === runs[0].number) return;
  newest = runs[0].number;
  ["second", "first"].forEach((id, at) => {
    byId(id).replaceChildren(...runs.map(({ number }) => new Option(`run ${number}`, number)));
    byId(id).selectedIndex = at;
  });
  await showComparison();
}

function runRow({ number, time, measures, lines: [added, removed], hasOtherTrees, trainedOn }, names) {
  const scores = names.map((name) => measures.find((measure) => measure.name === name));
  const changed = [added + removed && `+${added} −${removed} lines`, hasOtherTrees && `${trainedOn} ${status.unit}`];
  const date = Date.parse(time) ? when.format(new Date(time)) : "";
  return [
    [element("strong", {}, String(number)), " ", faint(date)],
    ...scores.map((measure) => (measure ? [`${measure.score.toFixed(2)} `, change(measure)] : "")),
    faint(changed.filter(Boolean).join(", ")),
    [link("Restore", () => restore(number), { ariaLabel: `Restore run ${number}` }), number === run?.number ? faint(" in use") : ""],
  ];
}

async function restore(number) {
  const answer = await ask("runs/rules", { run: number });
  const readOnly = restoreFiles(answer.files);
  await retrain();
  notify(`The rules of run ${number} are back. Undo in the editor returns to those you had.`);
  if (readOnly.length) notify(`These files differ from run ${number}'s, but are read-only: ${readOnly.join(", ")}`);
  const settings = answer.settings.map(([name, then, now]) => `${name} was ${then} and is ${now}`);
  if (settings.length) notify(`Settings are not restored. In run ${number}, ${settings.join("; ")}.`);
}

async function showComparison() {
  const [first, second] = ["first", "second"].map((id) => Number(byId(id).value));
  const found = await askComparison({ first, second });
  if (!found) return;
  const notes = [
    !found.isSameDev && "These runs were scored on different dev sets, so their scores cannot be compared.",
    found.trainedOn && `Your own ${status.unit} differ. In all, there were ${found.trainedOn.join(" and then ")}.`,
    ...found.settings.map(([name, old, now]) => `The setting ${name} went from ${old} to ${now}.`),
  ];
  const diffs = Object.entries(found.files).flatMap(([name, lines]) => [element("h3", {}, name), diff(lines)]);
  byId("comparison").replaceChildren(
    ...(found.isSameDev ? found.measures.filter(({ before }) => before !== null).map((each) => verdict(each, found.changes)) : []),
    ...notes.filter(Boolean).map((note) => element("p", { className: "note" }, note)),
    ...(diffs.length ? diffs : [element("p", { className: "faint" }, "The rules are the same.")]),
    found.changes?.groups.length ? groups(found.changes) : "",
  );
}

function verdict(measure, changes) {
  const [low, high] = changes?.intervals[measure.name] ?? [];
  const chance = low <= 0 && high >= 0 ? ": this may be chance" : "";
  const interval = low === undefined ? "" : faint(` 95% interval ${signed(low)} to ${signed(high)}${chance}`);
  return element("p", {}, `${measure.name} ${measure.before.toFixed(2)} → ${measure.score.toFixed(2)} `, change(measure), interval);
}

function groups({ groupedBy, groups: listed }) {
  return table([groupedBy, "Of", "Fixed", "Broken"], listed.map((each) => [each.name, ...[each.arcs, each.fixed, each.broken].map(String)]));
}

function diff(lines) {
  const classOf = { "+": "added", "-": "removed", "@": "faint" };
  const text = (line) => (line[0] === "@" ? `line ${line.match(/\+(\d+)/)[1]}` : line);
  return element("div", { className: "diff" }, ...lines.map((line) => element("div", { className: classOf[line[0]] ?? "" }, text(line))));
}

byId("comparing").onchange = showComparison;
addPane("runs", showRuns);
