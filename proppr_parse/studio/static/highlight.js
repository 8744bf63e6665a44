// Rule text as one coloured element for each line.

import { element } from "./dom.js";

const PIECE = /%.*|^#.*|\d+\.\d+|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\p{L}\p{N}_@\/][\p{L}\p{N}_@\/#]*|:-|\s+|./gsu;

export function highlight(text, builtIn) {
  let inBraces = false;
  let inFeatures = false;
  let depth = 0;

  function kindOf(piece, next) {
    if (/^(%|#.)/.test(piece)) return "comment";
    depth = piece === "." ? 0 : depth + (piece === "(") - (piece === ")");
    if (["{", "#"].includes(piece)) inBraces = inFeatures = true;
    if (["}", "."].includes(piece)) inBraces = inFeatures = false;
    if (piece === ":") inFeatures = false;
    if (piece === ";" && depth === 0) inFeatures = inBraces; // any other is "or"
    if (/^['"]/.test(piece)) return "constant";
    if (/^[A-Z_]/.test(piece)) return "variable";
    if (!/^[\p{L}\p{N}@\/]/u.test(piece) || piece === "not") return "mark";
    if (next !== "(") return inFeatures && next === "}" ? "template" : "constant";
    return inFeatures ? "template" : builtIn.includes(piece) ? "built-in" : "predicate";
  }

  return text.split("\n").map((line) => {
    const pieces = line.match(PIECE) ?? [];
    const spans = pieces.map((piece, at) => element("span", { className: kindOf(piece, pieces[at + 1]) }, piece));
    return element("div", {}, ...spans);
  });
}
