// Trees as linked nodes, and what to call them.

/** @import { NodeView, TreeView } from "./protocol.js" */

/**
 * @typedef {object} TreeNode
 * @property {string} key the id of its tree, a colon and its index
 * @property {number} index
 * @property {NodeView} view
 * @property {TreeView} tree
 * @property {TreeNode | undefined} parent
 * @property {TreeNode[]} children
 */

/**
 * Returns the nodes of a tree, in depth-first order.
 * @param {TreeView} tree
 */
export function linkNodes(tree) {
  /** @type {TreeNode[]} */
  const nodes = [];
  tree.nodes.forEach((view, index) => {
    const parent = nodes[view.parent];
    nodes.push({ key: `${tree.id}:${index}`, index, view, tree, parent, children: [] });
    parent?.children.push(nodes[index]);
  });
  return nodes;
}

/** The trees that a game or a recording has told of. */
export class Trees {
  /** @type {Map<string, TreeNode[]>} */
  #nodes = new Map();
  /** @type {Map<string, TreeNode>} */
  #byKey = new Map();

  /** @param {TreeView} tree */
  add(tree) {
    if (this.#nodes.has(tree.id)) return;
    this.#nodes.set(tree.id, linkNodes(tree));
    for (const node of this.nodesOf(tree.id)) this.#byKey.set(node.key, node);
  }

  /** @param {string | undefined} id */
  nodesOf(id) {
    return this.#nodes.get(id ?? "") ?? [];
  }

  /**
   * @param {string | undefined} id
   * @returns {TreeView | undefined}
   */
  tree(id) {
    return this.nodesOf(id)[0]?.tree;
  }

  /** @param {string | undefined} key */
  node(key) {
    return this.#byKey.get(key ?? "");
  }

  views() {
    return [...this.#nodes.values()].map((nodes) => nodes[0].tree);
  }
}

/** @param {TreeNode | undefined} node */
export const titleOf = (node) => (node ? node.view.label || node.view.name : "?");

/** @param {TreeView | undefined} tree */
export const treeName = (tree) => tree?.name || "unnamed tree";

/** @param {NodeView} view */
export function paramsText(view) {
  const isBare = (/** @type {string | undefined} */ name) => !name || name === "if" || name === "code";
  return (view.params ?? []).map((p) => (isBare(p.name) ? p.value : `${p.name}: ${p.value}`)).join(" · ");
}

/** @param {NodeView} view */
export const sourceOf = (view) => (view.file ? `${view.file.split("/").at(-1)}:${view.line}` : "");

/**
 * Returns the way from the root down to a node.
 * @param {TreeNode | undefined} node
 */
export function pathTo(node) {
  const path = [];
  for (let above = node; above; above = above.parent) path.push(above);
  return path.reverse();
}

/**
 * Names a node with the nearest label above it, since a bare kind says little.
 * @param {TreeNode | undefined} node
 */
export function placeOf(node) {
  const branch = node?.view.label ? undefined : pathTo(node?.parent).findLast((above) => above.view.label);
  return branch ? `${titleOf(node)} in ${titleOf(branch)}` : titleOf(node);
}

/**
 * Returns the node that has the same place in another version of its tree, if there is one.
 * @param {TreeNode} node
 * @param {TreeNode} root of that version
 * @returns {TreeNode | undefined}
 */
export function counterpart(node, root) {
  if (!node.parent) return root;
  const isAlike = (/** @type {TreeNode} */ other) =>
    other.view.name === node.view.name && other.view.label === node.view.label;
  return counterpart(node.parent, root)?.children.filter(isAlike)[node.parent.children.filter(isAlike).indexOf(node)];
}
