// The panes beside the editor, of which one is shown at a time.

import { byId, element } from "./dom.js";
import { onRun } from "./training.js";

const RESIZE_PAUSE = 200;
const SIDE_ROOM = 52; // a pane's padding and scroll bar
const tabs = [...document.querySelectorAll("[data-pane]")];
const refreshers = new Map();

// `refresh` is called when the pane is opened and, while it is open, after a new run or a change of width.
export function addPane(id, refresh) {
  refreshers.set(id, refresh);
  tabs.find((tab) => tab.dataset.pane === id).hidden = false;
}

export function showPane(id) {
  for (const tab of tabs) {
    tab.setAttribute("aria-current", tab.dataset.pane === id);
    byId(tab.dataset.pane).hidden = tab.dataset.pane !== id;
  }
  return refreshers.get(id)();
}

export const pictureWidth = () => byId("results").clientWidth - SIDE_ROOM;

// The buttons that turn the pages of a list. `turnTo` gets the number of the page that is wanted.
export function pager({ page, pages }, turnTo, [back, on] = ["Earlier", "Later"]) {
  const turn = (label, wanted, disabled) => {
    const onclick = async (event) => {
      const pane = event.target.closest(".pane");
      await turnTo(wanted);
      pane.firstElementChild.scrollIntoView({ block: "nearest" });
    };
    return element("button", { disabled, onclick }, label);
  };
  const parts = [turn(back, page - 1, page === 0), ` page ${page + 1} of ${pages} `, turn(on, page + 1, page + 1 >= pages)];
  return pages > 1 ? element("p", { className: "pager" }, ...parts) : "";
}

function refreshOpen() {
  const open = [...refreshers.keys()].find((id) => !byId(id).hidden);
  return refreshers.get(open)?.();
}

let width = innerWidth;
let timer;
addEventListener("resize", () => {
  if (innerWidth === width) return; // a phone's keyboard changes only the height
  width = innerWidth;
  clearTimeout(timer);
  timer = setTimeout(refreshOpen, RESIZE_PAUSE);
});
for (const tab of tabs) tab.onclick = () => showPane(tab.dataset.pane);
onRun(refreshOpen);
