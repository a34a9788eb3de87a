// Short messages in a corner of the page.

import { button, byId, el } from "./dom.js";
import { messageOf } from "./format.js";

/**
 * Shows a message for a while or, if it comes with something to do, until it is closed.
 * @param {string} text
 * @param {{isError?: boolean, action?: [label: string, run: () => void]}} [options]
 */
export function notify(text, { isError = false, action } = {}) {
  const notices = byId("notices");
  const notice = el("div", { class: isError ? "notice error" : "notice" }, el("span", {}, text));
  if (action) notice.append(button(...action));
  else setTimeout(() => notice.remove(), isError ? 10_000 : 5000);
  notice.append(button("✕", () => notice.remove(), { class: "plain", "aria-label": "Dismiss" }));
  notices.append(notice);
  if (notices.children.length > 4) notices.firstChild?.remove();
}

/** @param {unknown} error */
export function notifyError(error) {
  const sentence = messageOf(error).replace(/^[a-z]+(?=[ ,])/, (word) => word[0].toUpperCase() + word.slice(1));
  notify(sentence, { isError: true });
}
