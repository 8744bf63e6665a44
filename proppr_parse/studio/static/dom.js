// Small helpers for the page. Text from posts and rules only ever enters it as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const link = (label, onclick) => element("button", { className: "link", type: "button", onclick }, label);

export function notify(text) {
  const messages = byId("messages");
  if ([...messages.children].some((message) => message.firstChild.data === text)) return;
  const message = element("p", { className: "note" }, text, link("Dismiss", () => message.remove()));
  messages.append(message);
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
