// Starts the page.

import { byId, notify } from "./dom.js";
import { loadFiles } from "./editor.js";
import { showErrors } from "./errors.js";
import "./post.js";
import { watch } from "./training.js";

const tabs = document.querySelectorAll("[data-pane]");
for (const chosen of tabs) {
  chosen.onclick = () => {
    for (const tab of tabs) {
      tab.setAttribute("aria-current", tab === chosen);
      byId(tab.dataset.pane).hidden = tab !== chosen;
    }
    return showErrors();
  };
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason.message);
});
loadFiles().then(watch);
