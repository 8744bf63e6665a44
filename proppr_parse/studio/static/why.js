// The explanation of one arc, shown under its tree. Files and lines in it lead into the editor.

import { element, link } from "./dom.js";
import { goTo } from "./editor.js";
import { latestOnly } from "./server.js";
import { run } from "./training.js";

const explain = latestOnly("explain");

export function select(picture, token) {
  for (const part of picture.querySelectorAll("[data-token]")) {
    part.classList.toggle("selected", Number(part.dataset.token) === token);
  }
  const word = picture.querySelector(".word.selected")?.getBoundingClientRect();
  const view = picture.getBoundingClientRect();
  if (word && (word.left < view.left || word.right > view.right)) {
    picture.scrollLeft += word.left - view.left - view.width / 2;
  }
}

export function clickedToken(event) {
  const part = event.target.closest("[data-token]");
  return part ? Number(part.dataset.token) : null;
}

export async function showWhy(holder, question, onClose = () => {}) {
  const answer = await explain(question);
  if (!answer) return;
  const otherPass = { ...question, draft: !question.draft };
  const actions = element("p");
  if (run.hasDraft) {
    actions.append(link(question.draft ? "Explain the final pass" : "Explain the draft", () => showWhy(holder, otherPass, onClose)));
  }
  actions.append(link("Close", () => (holder.replaceChildren(), onClose())));
  const box = element("div", { className: "why", innerHTML: answer.html }); // escaped by the server's template
  box.prepend(actions);
  box.onclick = (event) => {
    const place = event.target.closest("[data-file]");
    if (place) goTo(place.dataset.file, Number(place.dataset.line));
  };
  holder.replaceChildren(box);
}
