// Agents and nodes as things to click, wherever they are named.

import { button, el } from "./dom.js";
import { placeOf } from "./nodes.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Session } from "./session.js"
 */

/**
 * @param {Session} session
 * @param {number} agent
 * @param {string} [node] to go to in its view
 */
export function agentLink(session, agent, node) {
  const watch = async () => {
    await session.watch(agent);
    if (!node) return;
    session.select(node);
    session.reveal(node);
  };
  return button(`#${agent}`, watch, { class: "link agent", title: `Watch agent #${agent}` });
}

/**
 * @param {Session} session
 * @param {string} key
 * @param {string} [text]
 */
export function nodeLink(session, key, text = placeOf(session.trees.node(key))) {
  return button(text, () => session.goTo(key), { class: "link", title: text });
}

/**
 * Returns a value or a detail with a link for each entity that it names.
 * @param {Session} session
 * @param {string} text
 */
export function withAgentLinks(session, text) {
  const parts = text.split(/("(?:[^"\\]|\\.)*"|#\d+)/);
  return parts.map((part) => (/^#\d+$/.test(part) ? agentLink(session, Number(part.slice(1))) : part));
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function section(title, ...children) {
  return el("section", { "data-key": title, "aria-label": title }, el("h3", {}, title), ...children);
}

/** @param {...(Child | Child[])} cells */
export function row(...cells) {
  return el("div", { class: "row" }, ...cells);
}

/** @param {...(Child | Child[])} content */
export const aside = (...content) => el("span", { class: "aside" }, ...content);

/** @param {string} text */
export const hint = (text) => el("p", { class: "hint" }, text);
