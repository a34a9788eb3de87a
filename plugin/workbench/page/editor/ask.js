// A dialog with a few fields. Nothing happens until it is confirmed.

import { el, form, showDialog } from "../dom.js";

/**
 * @typedef {object} Question
 * @property {string} label
 * @property {string} [value] the proposed answer
 * @property {[value: string, text: string][]} [choices] without them, the answer is typed
 */

/**
 * Returns the answers, or none if the dialog is closed.
 * @param {string} title
 * @param {...Question} questions
 * @returns {Promise<(string | undefined)[]>}
 */
export function ask(title, ...questions) {
  return new Promise((resolve) => {
    const fields = questions.map(fieldFor);
    const submit = () => {
      resolve(fields.map(({ value }) => value.trim()));
      dialog.close();
    };
    const labels = fields.map((field, i) => el("label", {}, el("span", {}, questions[i].label), field));
    const dialog = showDialog(title, form({ class: "ask" }, submit, labels, el("button", { class: "primary" }, "OK")));
    dialog.addEventListener("close", () => resolve([]));
    if (fields[0] instanceof HTMLInputElement) fields[0].select();
  });
}

/** @param {Question} question */
function fieldFor({ label, value = "", choices }) {
  if (!choices) return el("input", { value, required: true, autocomplete: "off" });
  const options = choices.map(([choice, text]) => el("option", { value: choice, selected: choice === value }, text));
  return el("select", { "aria-label": label }, options);
}
