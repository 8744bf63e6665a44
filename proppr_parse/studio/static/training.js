// The header: retraining, its progress, and the dev scores against the run before.

import { byId, download, element, faint, notifyAll, shortcut } from "./dom.js";
import { checkNow } from "./editor.js";
import { files, loadFiles, saveFiles } from "./files.js";
import { change } from "./scores.js";
import { ask, fetchFrom, latestOnly } from "./server.js";

const POLL_WHILE_TRAINING = 150;
const POLL_OTHERWISE = 1500; // another tab may retrain, and the studio may stop
const askStatus = latestOnly("status");

export let status = null;
export let run = null;
const runListeners = [];
let settledTraining = null;
let isSaving = false;
let timer;

// Calls back for each new run, and at once if there is a run already.
export function onRun(listener) {
  runListeners.push(listener);
  if (run) listener();
}

export async function watch() {
  clearTimeout(timer);
  try {
    const answer = await askStatus();
    if (!answer) return;
    takeIn(answer);
  } catch (error) {
    showLost(error.message);
  }
  timer = setTimeout(watch, status?.state === "running" ? POLL_WHILE_TRAINING : POLL_OTHERWISE);
}

export async function retrain() {
  if (isSaving) return; // a second save would not know the version that the first one makes
  isSaving = true;
  byId("messages").replaceChildren();
  notifyAll(await saveFiles().finally(() => (isSaving = false)));
  await watch();
}

function takeIn(answer) {
  status = answer;
  showState();
  byId("score").classList.remove("stale");
  if (status.run && status.run.number !== run?.number) {
    run = status.run;
    showScores();
    runListeners.forEach((listener) => listener());
  }
  if (status.state !== "running" && status.training !== settledTraining) {
    settledTraining = status.training;
    notifyAll(status.warnings);
    loadFiles().then(checkNow);
  }
}

function showState() {
  const { state, progress, run: last } = status;
  byId("cancel").hidden = byId("progress").hidden = state !== "running";
  byId("cancel").disabled = status.isStopping;
  if (progress.total) byId("progress").value = progress.done / progress.total;
  else byId("progress").removeAttribute("value");
  const kept = last ? ` Run ${last.number} is still in use.` : "";
  const epoch = progress.score === null ? "" : `: epoch ${progress.done}, ${progress.score.toFixed(2)}`;
  const texts = {
    running: () => (status.isStopping ? `Cancelling, once this step is over: ${progress.task}` : progress.task + epoch),
    done: () =>
      status.isRepeat
        ? `Run ${last.number}: nothing has changed since it was made`
        : `Run ${last.number}: ${last.trainedOn} ${status.unit} in ${last.seconds.toFixed(1)} s, scored on ${last.scoredOn}`,
    failed: () => `Not trained: see the faults under the rules.${kept}`,
    cancelled: () => `Cancelled.${kept}`,
  };
  setState(state, texts[state]());
}

// The state is read aloud when it is set, so it is set only when it changes.
function setState(className, textContent) {
  if (byId("state").textContent !== textContent) Object.assign(byId("state"), { className, textContent });
}

function showLost(cause) {
  setState("failed", `This page is out of date: ${cause}`);
  byId("score").classList.add("stale");
  byId("cancel").hidden = byId("progress").hidden = true;
}

function showScores() {
  const shown = run.measures.map((measure) => {
    const score = element("strong", { id: measure.name.toLowerCase() }, measure.score.toFixed(2));
    return element("span", {}, faint(`dev ${measure.name} `), score, " ", change(measure));
  });
  byId("score").replaceChildren(...shown, run.before ? faint(`from run ${run.before}`) : "");
  byId("download-model").disabled = false;
}

byId("retrain").onclick = retrain;
byId("cancel").onclick = () => ask("cancel", {}).then(watch);
byId("download-model").onclick = async () =>
  download(`${files[0].name.replace(/\.ppr$/, "")}.model`, await (await fetchFrom("model")).blob());
addEventListener("focus", () => status && watch());
addEventListener("keydown", (event) => {
  if (shortcut(event)?.toLowerCase() !== "s") return;
  event.preventDefault();
  retrain();
});
