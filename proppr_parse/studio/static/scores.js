// How scores and their changes are written.

import { element } from "./dom.js";

export const signed = (points) => `${points > 0 ? "+" : points < 0 ? "−" : "±"}${Math.abs(points).toFixed(2)}`;

export function change({ score, before }, suffix = "") {
  if (before === null) return "";
  const className = score > before ? "for" : score < before ? "against" : "faint";
  return element("span", { className: `change ${className}` }, signed(score - before) + suffix);
}
