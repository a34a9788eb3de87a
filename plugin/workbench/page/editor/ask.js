// A dialog with one field.

import { el, form, showDialog } from "../dom.js";

/**
 * Returns what is typed, or "" if the dialog is closed.
 * @param {string} title
 * @param {string} label
 * @param {string} value
 * @returns {Promise<string>}
 */
export function askFor(title, label, value) {
  return new Promise((resolve) => {
    const input = el("input", { name: "answer", value, required: true, autofocus: true, autocomplete: "off" });
    /** @param {(name: string) => string} field */
    const submit = (field) => {
      resolve(field("answer").trim());
      dialog.close();
    };
    const dialog = showDialog(
      title,
      form({ class: "ask" }, submit, el("label", {}, label, input), el("button", { class: "primary" }, "OK")),
    );
    dialog.addEventListener("close", () => resolve(""));
    input.select();
  });
}
