// Short messages in a corner of the diagram, where they cover no bar.

import { button, byId, el } from "./dom.js";
import { messageOf } from "./format.js";

/**
 * Shows a message for a while. So it is not for what the user must be able to come back to.
 * @param {string} text
 * @param {{isError?: boolean}} [options]
 */
export function notify(text, { isError = false } = {}) {
  const notices = byId("notices");
  const notice = el("div", { class: isError ? "notice error" : "notice" }, el("span", {}, text));
  setTimeout(() => notice.remove(), isError ? 10_000 : 5000);
  notice.append(button("✕", () => notice.remove(), { class: "plain", "aria-label": "Dismiss" }));
  notices.append(notice);
  if (notices.children.length > 4) notices.firstChild?.remove();
}

/** @param {unknown} error */
export function notifyError(error) {
  const sentence = messageOf(error).replace(/^[a-z]+(?=[ ,])/, (word) => word[0].toUpperCase() + word.slice(1));
  notify(sentence, { isError: true });
}
