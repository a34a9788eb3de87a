// Where the cards of a diagram go. A tree grows from left to right, so that children read from the top
// in the order in which they run. A node with one child stands directly on top of it.

/**
 * @import { TreeNode } from "./nodes.js"
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {Box & {node: TreeNode, parent?: Card, children: Card[], hidden: number, isStacked: boolean}} Card
 */

export const cardWidth = 252;
export const columnGap = 40;
const rowGap = 8;

/**
 * Returns the cards in depth-first order. One whose children are folded away counts them in hidden.
 * @param {TreeNode} root
 * @param {(node: TreeNode) => TreeNode[]} childrenOf
 * @param {(node: TreeNode) => boolean} isFolded
 * @param {(node: TreeNode) => number} heightOf
 */
export function layOut(root, childrenOf, isFolded, heightOf) {
  /** @type {Card[]} */
  const cards = [];
  /** @type {(node: TreeNode) => number} */
  const countBelow = (node) => childrenOf(node).reduce((sum, child) => sum + 1 + countBelow(child), 0);

  /**
   * Places a stack and all to its right, from y down, and returns where that ends.
   * @param {TreeNode} top
   * @param {Card | undefined} parent
   * @param {number} x
   * @param {number} y
   * @returns {number}
   */
  function place(top, parent, x, y) {
    const first = cards.length;
    let [bottom, above, children] = [y, parent, [top]];
    do {
      const node = children[0];
      const hidden = isFolded(node) ? countBelow(node) : 0;
      const [height, isStacked] = [heightOf(node), cards.length > first];
      /** @type {Card} */
      const card = { node, parent: above, children: [], hidden, isStacked, x, y: bottom, width: cardWidth, height };
      above?.children.push(card);
      cards.push(card);
      [bottom, above, children] = [bottom + height - 1, card, hidden ? [] : childrenOf(node)];
    } while (children.length === 1);
    const stack = cards.slice(first);
    let end = y - rowGap;
    for (const child of children) end = place(child, above, x + cardWidth + columnGap, end + rowGap);
    // A stack is centred beside its children, but stays near the first of very many.
    const shift = Math.min(Math.max(end - bottom, 0) / 2, 360);
    for (const card of stack) card.y += Math.round(shift);
    return Math.max(end, bottom) + (children.length ? rowGap : 0);
  }

  place(root, undefined, 0, 0);
  return cards;
}

/**
 * @param {Box} a
 * @param {Box} b
 */
export const overlaps = (a, b) =>
  a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

/** @param {Box[]} boxes */
export function boundsOf(boxes) {
  const x = boxes.reduce((least, box) => Math.min(least, box.x), Infinity);
  const y = boxes.reduce((least, box) => Math.min(least, box.y), Infinity);
  const width = boxes.reduce((most, box) => Math.max(most, box.x + box.width - x), 0);
  return { x, y, width, height: boxes.reduce((most, box) => Math.max(most, box.y + box.height - y), 0) };
}
