// Undo and redo, as differences between texts.

/**
 * @typedef {object} Edit
 * @property {number} start
 * @property {string} removed
 * @property {string} added
 * @property {number} selectedBefore
 * @property {number} selectedAfter
 * @property {string} [field] what was typed in, since all that is typed there in a row is one edit
 * @property {boolean} [isFromDisk] whether it took over what another program had written
 * @typedef {{text: string, selected: number}} Version
 */

export class History {
  /** @type {Edit[]} */
  done = [];
  /** @type {Edit[]} */
  undone = [];

  /**
   * @param {Version} before
   * @param {Version} after
   * @param {Pick<Edit, "field" | "isFromDisk">} [origin]
   */
  add(before, after, { field, isFromDisk } = {}) {
    const last = this.done.at(-1);
    const isSameField = last && field && last.field === field && !this.undone.length;
    if (isSameField) this.done.pop();
    const from = isSameField ? undo(before.text, last) : before;
    if (from.text !== after.text)
      this.done.push({
        ...difference(from.text, after.text),
        selectedBefore: from.selected,
        selectedAfter: after.selected,
        field,
        isFromDisk,
      });
    this.undone = [];
  }

  /** Makes whatever is typed next an edit of its own. */
  endTyping() {
    delete this.done.at(-1)?.field;
  }

  /**
   * Returns the version one step back or on, and a function that takes that step.
   * @param {string} text
   * @param {"undo" | "redo"} direction
   */
  peek(text, direction) {
    const [from, to] = direction === "undo" ? [this.done, this.undone] : [this.undone, this.done];
    const edit = from.at(-1);
    if (!edit) return undefined;
    const version = direction === "undo" ? undo(text, edit) : redo(text, edit);
    return { ...version, isFromDisk: edit.isFromDisk, take: () => to.push(...from.splice(-1)) };
  }
}

/** @type {(text: string, edit: Edit) => Version} */
const undo = (text, { start, removed, added, selectedBefore }) => ({
  text: text.slice(0, start) + removed + text.slice(start + added.length),
  selected: selectedBefore,
});

/** @type {(text: string, edit: Edit) => Version} */
const redo = (text, { start, removed, added, selectedAfter }) => ({
  text: text.slice(0, start) + added + text.slice(start + removed.length),
  selected: selectedAfter,
});

/**
 * @param {string} a
 * @param {string} b
 */
function difference(a, b) {
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (end < shorter - start && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return { start, removed: a.slice(start, a.length - end), added: b.slice(start, b.length - end) };
}
