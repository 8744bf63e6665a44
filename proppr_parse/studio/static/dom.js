// Small helpers for the page. Text from posts and rules only ever enters it as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const link = (label, onclick, more = {}) =>
  element("button", { className: "link", type: "button", onclick, ...more }, label);

export const faint = (...children) => element("span", { className: "faint" }, ...children);

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function table(heading, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, ...[cell].flat())));
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return element("div", { className: "picture" }, element("table", {}, element("thead", {}, row("th", heading)), body));
}

// `action` is a label and what a click on it does.
export function notify(text, action) {
  const messages = byId("messages");
  if ([...messages.children].some((message) => message.firstChild.textContent === text)) return;
  const message = element("p", { className: "note" }, element("span", {}, text));
  if (action) message.append(link(action.label, () => (message.remove(), action.run())));
  message.append(link("Dismiss", () => message.remove()));
  messages.append(message);
}

export const notifyAll = (texts) => texts.forEach((text) => notify(text));

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A key that an input method is using, such as the Enter that accepts a candidate, is not the page's.
export const isComposingKey = (event) => event.isComposing || event.keyCode === 229;

// "z" for Ctrl+Z or ⌘Z, "Z" with Shift too, and null for a key without Ctrl or ⌘.
export function shortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || isComposingKey(event)) return null;
  return event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
}

// In a box of several lines, Enter submits and Shift+Enter starts a line.
export function submitOnEnter(box, submit) {
  box.form.onsubmit = (event) => (event.preventDefault(), submit());
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || shortcut(event) || isComposingKey(event)) return;
    event.preventDefault();
    submit();
  });
}

// Calls back on each change, but not for the letters that an input method has yet to turn into words.
export function onTyped(target, callback) {
  target.addEventListener("input", (event) => event.isComposing || callback());
  target.addEventListener("compositionend", () => callback());
}
