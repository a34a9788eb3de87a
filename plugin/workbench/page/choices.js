// The breakpoints, watches and steps that a tab has in each system, kept through a reload and a visit to another.

import { notifyError } from "./notices.js";

/** @import { Breakpoint, TreeView } from "./protocol.js" */

/**
 * @typedef {object} Choices
 * @property {number} agent that is shown
 * @property {number[]} watched
 * @property {Breakpoint[]} breakpoints
 * @property {TreeView[]} trees that have breakpoints
 * @property {string[]} knownTrees the ids of all
 * @property {string[]} steps of a try
 */

/** @param {string} system */
const keyOf = (system) => `kaiware choices ${location.pathname} ${system}`;

/**
 * @param {string} system
 * @param {Partial<Choices>} choices
 */
export function keepChoices(system, choices) {
  try {
    sessionStorage.setItem(keyOf(system), JSON.stringify(choices));
  } catch {
    notifyError(`the browser has no room to keep your choices in ${system}`);
  }
}

/**
 * @param {string} system
 * @returns {Choices}
 */
export function keptChoices(system) {
  const none = { agent: 0, watched: [], breakpoints: [], trees: [], knownTrees: [], steps: [] };
  return { ...none, ...JSON.parse(sessionStorage.getItem(keyOf(system)) ?? "{}") };
}
