// An explanation, shown under what it explains. Files and lines in it lead into the editor.

import { element, link } from "./dom.js";
import { goToTrained } from "./editor.js";
import { latestOnly } from "./server.js";
import { run } from "./training.js";

const ROOM_FOR_HEADLINE = 140;
const explain = latestOnly("explain");
let isAwaited = false; // a quiet refresh may overtake the answer to a click

// `question` has the post and the token, `about` (head, label or draft), and any head or label to ask "why not" of.
export async function showWhy(holder, question, { onClose, isQuiet } = {}) {
  const { about = "head", head, label, ...post } = question;
  const asked = about === "label" ? { label: label ?? true } : { head, draft: about === "draft" };
  isAwaited ||= !isQuiet;
  const answer = await explain({ ...post, ...asked });
  if (!answer) return;
  [isQuiet, isAwaited] = [!isAwaited, false];
  const others = [["head", true], ["label", run.hasLabels], ["draft", run.hasDraft]].filter(([other, has]) => has && other !== about);
  const links = others.map(([other]) => link(`Explain the ${other}`, () => showWhy(holder, { ...question, about: other }, { onClose })));
  const content = element("div", { innerHTML: answer.html }); // escaped by the server's template
  showExplanation(holder, [content], links, { onClose, isQuiet });
}

// Unless `isQuiet`, the page scrolls until its headline can be seen.
export function showExplanation(holder, content, links, { onClose, isQuiet } = {}) {
  const box = element("div", { className: "why" }, ...content);
  box.prepend(element("p", {}, ...links, link("Close", () => (holder.replaceChildren(), onClose?.()))));
  box.onclick = (event) => {
    const place = event.target.closest("[data-file]");
    return place && goToTrained(place.dataset.file, Number(place.dataset.line));
  };
  holder.replaceChildren(box);
  if (!isQuiet && box.getBoundingClientRect().top > innerHeight - ROOM_FOR_HEADLINE) {
    box.firstChild.scrollIntoView({ block: "center" });
  }
}
