// Which tree has taken the place of which, so that what the user has chosen in one moves to no other.

import { counterpart } from "./nodes.js";

/**
 * @import { Trees } from "./nodes.js"
 * @import { TreeView } from "./protocol.js"
 */

export class Lineage {
  #trees;
  /** @type {Map<string, string>} */
  #successors = new Map();
  /** @type {Set<string>} the trees that the game has told of on earlier links */
  #earlier = new Set();
  /** @type {Set<string>} and on this one */
  #present = new Set();

  /** @param {Trees} trees */
  constructor(trees) {
    this.#trees = trees;
  }

  /** The ids of all trees that the game has told of. */
  get known() {
    return [...new Set([...this.#earlier, ...this.#present])];
  }

  /** @param {string[]} [known] before a reload */
  beginLink(known = []) {
    this.#earlier = new Set([...this.known, ...known]);
    this.#present.clear();
  }

  /** @param {TreeView} tree */
  add(tree) {
    this.#trees.add(tree);
    this.#present.add(tree.id);
  }

  /**
   * The game says which trees it has replaced. That leaves those which changed during a restart or while the link
   * was cut. A tree that is missing since then passes to a new one like it, if no other could be meant.
   * @param {string[]} running the trees that have agents
   * @param {Record<string, string>} replaced
   */
  follow(running, replaced) {
    const missing = this.#trees.views().filter(({ id }) => !this.#present.has(id) && !this.#successors.has(id));
    for (const old of missing) {
      const isNew = (/** @type {string} */ id) => !this.#earlier.has(id) || this.latest(id) === old.id;
      const heirs = running.filter((id) => isNew(id) && isAlike(old, this.#trees.tree(id)));
      const isOnlyOne = heirs.length === 1 && !missing.some((other) => other !== old && isAlike(old, other));
      if (isOnlyOne) this.#link(old.id, heirs[0]);
    }
    for (const id of running) this.#successors.delete(id);
    for (const [old, heir] of Object.entries(replaced)) this.#link(old, heir);
  }

  /**
   * @param {string} id of a tree
   * @returns {string}
   */
  latest(id) {
    const successor = this.#successors.get(id);
    return successor ? this.latest(successor) : id;
  }

  /**
   * Returns the key of a node in the latest version of its tree, or the same key if it has none there.
   * @param {string} key
   */
  carry(key) {
    const node = this.#trees.node(key);
    const root = node && this.#trees.nodesOf(this.latest(node.tree.id))[0];
    return (node && root && root.tree !== node.tree && counterpart(node, root)?.key) || key;
  }

  /**
   * @param {string} old
   * @param {string} heir
   */
  #link(old, heir) {
    this.#successors.set(old, heir).delete(heir);
  }
}

/**
 * Trees are alike by their names or, without those, by the names of all their nodes.
 * @param {TreeView} a
 * @param {TreeView | undefined} b
 */
function isAlike(a, b) {
  const outline = (/** @type {TreeView} */ tree) => tree.nodes.map(({ name, label }) => `${name} ${label}`).join();
  return a.name === b?.name && (a.name !== "" || outline(a) === outline(b));
}
