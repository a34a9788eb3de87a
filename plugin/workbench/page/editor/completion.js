// The list that offers to finish the word that is being typed.

import { el, patch } from "../dom.js";

/**
 * @import { Attributes } from "../dom.js"
 * @typedef {{text: string, detail?: string}} Completion
 * @typedef {HTMLInputElement | HTMLTextAreaElement} Field
 */

const list = document.body.appendChild(el("div", { id: "completions", role: "listbox", "aria-label": "Completions" }));
const mostOffered = 12;

/** @type {Completion[]} */
let offered = [];
let active = 0;

/**
 * Returns the attributes of a field that completes its words. Ctrl and Space offers them all.
 * @param {(before: string) => Completion[]} candidates for a word that ends the given text
 * @param {(value: string) => void} changed
 * @returns {Attributes}
 */
export function completing(candidates, changed) {
  const fieldOf = (/** @type {Event} */ event) => /** @type {Field} */ (event.target);
  return {
    autocomplete: "off",
    spellcheck: "false",
    "aria-autocomplete": "list",
    oninput: (event) => {
      const field = fieldOf(event);
      changed(field.value);
      offer(field, wordIn(field) ? candidates(textBefore(field)) : [], changed);
    },
    onkeydown: (event) => {
      if (!(event instanceof KeyboardEvent)) return;
      const field = fieldOf(event);
      if (event.ctrlKey && event.key === " ") offer(field, candidates(textBefore(field)), changed);
      else if (!offered.length) return;
      else if (event.key === "ArrowDown") show(field, (active + 1) % offered.length, changed);
      else if (event.key === "ArrowUp") show(field, (active + offered.length - 1) % offered.length, changed);
      else if (event.key === "Enter" || event.key === "Tab") accept(field, offered[active], changed);
      else if (event.key === "Escape") offer(field, [], changed);
      else return;
      event.preventDefault();
    },
    onblur: (event) => offer(fieldOf(event), [], changed),
  };
}

/** @param {Field} field */
const textBefore = (field) => field.value.slice(0, field.selectionStart ?? 0);

/** @param {Field} field */
const wordIn = (field) => textBefore(field).match(/(?<![\p{L}\p{N}_])[{\p{L}_][\p{L}\p{N}_.]*$/u)?.[0] ?? "";

/** @type {(field: Field, candidates: Completion[], changed: (value: string) => void) => void} */
function offer(field, candidates, changed) {
  const word = wordIn(field);
  const starts = (/** @type {string} */ text) => text.toLowerCase().startsWith(word.toLowerCase());
  const isComplete = candidates.some(({ text }) => text === word);
  offered = isComplete
    ? []
    : candidates.filter(({ text }) => starts(text) || starts(text.replace("{", ""))).slice(0, mostOffered);
  show(field, 0, changed);
}

/** @type {(field: Field, index: number, changed: (value: string) => void) => void} */
function show(field, index, changed) {
  active = index;
  const { left, top, bottom, width } = field.getBoundingClientRect();
  const isLow = innerHeight - bottom < 24 * offered.length;
  list.style.cssText = `left:${left}px;width:${width}px;${isLow ? `bottom:${innerHeight - top}` : `top:${bottom}`}px`;
  const options = offered.map((completion, i) => {
    /** @param {Event} event */
    const onpointerdown = (event) => {
      event.preventDefault(); // which keeps the focus in the field
      accept(field, completion, changed);
    };
    const detail = el("span", { class: "aside" }, completion.detail);
    return el(
      "div",
      { role: "option", "aria-selected": i === active, onpointerdown },
      el("code", {}, completion.text),
      detail,
    );
  });
  patch(list, options);
}

/** @type {(field: Field, completion: Completion, changed: (value: string) => void) => void} */
function accept(field, { text }, changed) {
  const end = field.selectionStart ?? 0;
  const closes = text.endsWith("}") && field.value[end] === "}";
  field.setRangeText(text, end - wordIn(field).length, end + Number(closes), "end");
  changed(field.value);
  offer(field, [], changed);
}
