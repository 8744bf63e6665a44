// The edits that were made to one text, each as the stretch that it replaced.

const MOST_STEPS = 200;

function stepBetween(before, after) {
  const shorter = Math.min(before.length, after.length);
  let at = 0;
  let kept = 0;
  while (at < shorter && before[at] === after[at]) at += 1;
  while (kept < shorter - at && before.at(-1 - kept) === after.at(-1 - kept)) kept += 1;
  return { at, removed: before.slice(at, before.length - kept), inserted: after.slice(at, after.length - kept) };
}

const reversed = ({ at, removed, inserted }) => ({ at, removed: inserted, inserted: removed });
const applied = (text, { at, removed, inserted }) => text.slice(0, at) + inserted + text.slice(at + removed.length);
const changesText = (step) => step.removed !== step.inserted;

export class UndoSteps {
  constructor({ done = [], undone = [] } = {}) {
    Object.assign(this, { done, undone });
  }

  record(before, after, joinsLast) {
    const start = joinsLast && this.done.length ? applied(before, reversed(this.done.pop())) : before;
    this.done = [...this.done.filter(changesText), stepBetween(start, after)].slice(-MOST_STEPS);
    this.undone = [];
  }

  // `from` is "done" to undo and "undone" to redo.
  has(from) {
    return this[from].some(changesText);
  }

  // Returns the new text and the caret's place in it.
  takeBack(from, text) {
    const to = from === "done" ? "undone" : "done";
    this[from] = this[from].filter(changesText);
    const step = reversed(this[from].pop());
    this[to].push(step);
    return { text: applied(text, step), caret: step.at + step.inserted.length };
  }
}
