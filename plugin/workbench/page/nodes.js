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
export const treeName = (tree) =>
  tree?.name || (tree?.nodes[0].file ? `tree at ${sourceOf(tree.nodes[0])}` : "unnamed tree");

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
 * Returns what a node has become in another version of its tree, if it is still there: the node of its name in
 * its place, or else anywhere, or else the one that has its place under a new name.
 * @param {TreeNode} node
 * @param {TreeNode} root of that version
 * @returns {TreeNode | undefined}
 */
export function counterpart(node, root) {
  if (!node.parent && (isAlike(node, root) || !movedNode(node, root))) return root;
  const before = node.parent?.children ?? [];
  const after = (node.parent && counterpart(node.parent, root)?.children) ?? [];
  const place = before.filter((other) => isAlike(node, other)).indexOf(node);
  return (
    after.filter((other) => isAlike(node, other))[place] ?? movedNode(node, root) ?? renamedNode(node, before, after)
  );
}

/** @type {(a: TreeNode, b: TreeNode) => boolean} */
const isAlike = (a, b) => a.view.name === b.view.name && a.view.label === b.view.label;

/** @type {(node: TreeNode) => TreeNode[]} */
const withAllBelow = (node) => [node, ...node.children.flatMap(withAllBelow)];

/**
 * Finds a node that is the only one of its name and parameters in both versions.
 * @param {TreeNode} node
 * @param {TreeNode} root
 */
function movedNode(node, root) {
  const isTwin = (/** @type {TreeNode} */ other) =>
    isAlike(node, other) && paramsText(node.view) === paramsText(other.view);
  const [before, after] = [pathTo(node)[0], root].map((top) => withAllBelow(top).filter(isTwin));
  return before.length === 1 && after.length === 1 ? after[0] : undefined;
}

/**
 * Pairs the siblings whose names have gone with those whose names are new. A pair must share its kind or its label.
 * @param {TreeNode} node
 * @param {TreeNode[]} before
 * @param {TreeNode[]} after
 */
function renamedNode(node, before, after) {
  /** @type {(some: TreeNode[], others: TreeNode[]) => TreeNode[]} */
  const onlyIn = (some, others) => some.filter((a) => !others.some((b) => isAlike(a, b)));
  const [gone, fresh] = [onlyIn(before, after), onlyIn(after, before)];
  const found = gone.length === fresh.length ? fresh[gone.indexOf(node)] : undefined;
  const { name, label } = node.view;
  return found?.view.name === name || (label && found?.view.label === label) ? found : undefined;
}
