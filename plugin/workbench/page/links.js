// Agents and nodes as things to click, wherever they are named.

import { agentName } from "./agents.js";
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
    if (!(await session.watch(agent)) || !node) return;
    session.select(node);
    session.reveal(node);
  };
  // With its key, a link that changes in the middle of a click is not clicked.
  return button(agentName(agent), watch, {
    class: "link agent",
    title: `Watch agent ${agentName(agent)}`,
    "data-key": agent,
  });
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
 * Returns a value or a detail with a link for each entity that it names. A number that could mean two gets none.
 * @param {Session} session
 * @param {string} text
 * @param {number[]} [agents] those entities
 */
export function withAgentLinks(session, text, agents = []) {
  return text.split(/("(?:[^"\\]|\\.)*"|#\d+)/).map((part) => {
    const meant = agents.filter((agent) => agentName(agent) === part);
    return meant.length === 1 ? agentLink(session, meant[0]) : part;
  });
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function section(title, ...children) {
  return el("section", { "data-key": title, "aria-label": title }, el("h3", {}, title), ...children);
}

/**
 * A section whose rows come and go with the game, except while the pointer is in it.
 * @type {typeof section}
 */
export function liveSection(title, ...children) {
  return Object.assign(section(title, ...children), { className: "live" });
}

export const isPointingAtLiveList = () => document.querySelector(".live:hover") !== null;

/** @param {...(Child | Child[])} cells */
export function row(...cells) {
  return el("div", { class: "row" }, ...cells);
}

/** @param {...(Child | Child[])} content */
export const aside = (...content) => el("span", { class: "aside" }, ...content);

/** @param {string} text */
export const hint = (text) => el("p", { class: "hint" }, text);
