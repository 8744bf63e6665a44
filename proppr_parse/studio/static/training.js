// The header: retraining, its progress, and dev UAS against the run before.

import { byId, download, notify } from "./dom.js";
import { mainName, saveFiles, showFaults } from "./editor.js";
import { ask, fetchFrom, latestOnly } from "./server.js";

const POLL_EVERY = 150;
const askStatus = latestOnly("status");

export let run = null;
export let treebank = null;
export const runs = new EventTarget();
let saving = false;

export async function watch() {
  const status = await askStatus();
  if (!status) return;
  treebank = status.treebank;
  showState(status);
  if (status.run && status.run.number !== run?.number) {
    run = status.run;
    showScore();
    runs.dispatchEvent(new Event("finished"));
  }
  if (status.state === "running") return void setTimeout(watch, POLL_EVERY);
  status.warnings.forEach(notify);
  if (status.state === "failed") showFaults(status.faults);
}

function showState({ state, progress, run: last }) {
  const running = state === "running";
  byId("cancel").hidden = byId("progress").hidden = !running;
  if (progress.total) byId("progress").value = progress.done / progress.total;
  else byId("progress").removeAttribute("value");
  const kept = last ? ` Run ${last.number} is still in use.` : "";
  const texts = {
    running: () => progress.task + (progress.score === null ? "" : `: epoch ${progress.done}, ${progress.score.toFixed(2)}`),
    done: () => `Run ${last.number}: ${last.trees} trees in ${last.seconds.toFixed(1)} s, scored on ${last.devTrees} others`,
    failed: () => `Not trained: see the faults under the rules.${kept}`,
    cancelled: () => `Cancelled.${kept}`,
  };
  Object.assign(byId("state"), { className: state, textContent: texts[state]() });
}

function showScore() {
  const [now, before] = [run.scores.at(-1), run.scores.at(-2)];
  byId("uas").textContent = now.toFixed(2);
  byId("score").title = run.scores.map((score, at) => `Run ${at + 1}: ${score.toFixed(2)}`).join("\n");
  byId("download-model").disabled = false;
  if (before === undefined) return;
  const sign = now > before ? "+" : now < before ? "−" : "±";
  byId("change").textContent = `${sign}${Math.abs(now - before).toFixed(2)} from ${before.toFixed(2)}`;
  byId("change").className = now > before ? "for" : now < before ? "against" : "faint";
}

async function retrain() {
  if (saving) return; // a second save would not know the version that the first one makes
  saving = true;
  byId("messages").replaceChildren();
  const notices = await saveFiles().finally(() => (saving = false));
  notices.forEach(notify);
  await watch();
}

byId("retrain").onclick = retrain;
byId("cancel").onclick = () => ask("cancel", {});
byId("download-model").onclick = async () =>
  download(`${mainName().replace(/\.ppr$/, "")}.model`, await (await fetchFrom("model")).blob());
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
  event.preventDefault();
  retrain();
});
