// Trees as the server draws them. It builds them as XML, with all text escaped.

import { element } from "./dom.js";

export function treePicture(svg, marked = []) {
  const picture = element("div", { className: "picture", innerHTML: svg });
  mark(picture, marked);
  return picture;
}

export const mark = (picture, tokens) => flag(picture, "marked", tokens);

export const select = (picture, token) => flag(picture, "selected", [token]);

// Scrolls the picture alone, and not the page.
export function reveal(picture, token) {
  const [word, view] = [picture.querySelector(`.word[data-token="${token}"]`), picture].map((each) => each.getBoundingClientRect());
  if (word.top < view.top || word.bottom > view.bottom) picture.scrollTop += word.bottom - view.top - 0.7 * view.height;
}

export function tokenAt(event) {
  const part = event.target.closest("[data-token]");
  return part ? Number(part.dataset.token) : null;
}

function flag(picture, className, tokens) {
  for (const part of picture.querySelectorAll("[data-token]")) {
    part.classList.toggle(className, tokens.includes(Number(part.dataset.token)));
  }
}
