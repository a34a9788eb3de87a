// What a drop at some point of the diagram would do.

import { pathTo } from "../nodes.js";
import { isTree } from "./open-file.js";
import { endOf, hasRoom, indexOf, isHolder, joining, movingInto, putting, stackTopOf } from "./placement.js";

/**
 * @import { Diagram } from "../diagram.js"
 * @import { Box } from "../layout.js"
 * @import { EditNode } from "./open-file.js"
 * @import { Place } from "./placement.js"
 * @import { Change, NewNode } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 * @typedef {{moved: EditNode} | {added: NewNode, wraps: boolean}} Dragged wraps: whether it only ever does
 * @typedef {{box: Box, changes: Change[], effect?: string}} Drop effect is said where the box does not show it
 */

/**
 * The middle of a card that has room stands for its last child. On the middle of another, a new parent wraps
 * it. Any other node goes before or after the card's stack or, where there is no room, into a Sequence with it.
 * @param {Workspace} workspace
 * @param {Diagram} diagram
 * @param {PointerEvent} pointer
 * @param {Dragged} dragged
 * @returns {Drop | undefined}
 */
export function dropAt(workspace, diagram, pointer, dragged) {
  const card = diagram.cardAt(pointer, 10);
  const node = card && workspace.file?.nodes[card.node.index];
  const moved = "moved" in dragged ? dragged.moved : undefined;
  if (!card || !node || (moved && pathTo(node).includes(moved))) return undefined;
  const { y } = diagram.viewport.pointOf(pointer);
  const top = stackTopOf(workspace, node);
  const hasSiblings = top.parent && (hasRoom(workspace, top.parent) || top.parent === moved?.parent);
  const isOnCard = !hasSiblings || Math.abs(y - card.y - card.height / 2) < card.height / 3;
  const kind = workspace.checker.kindOf("moved" in dragged ? dragged.moved.element.name : dragged.added.name);
  const canGetParent = !isTree(node) && !node.element.isOff;
  const takesNewParent = isOnCard && canGetParent && !isHolder(workspace, node) && !kind?.parent;
  /** @param {Place} place */
  const changesFor = (place) =>
    "moved" in dragged ? movingInto(workspace, dragged.moved, place) : putting(workspace, place, dragged.added);

  if ("added" in dragged && (dragged.wraps || (takesNewParent && kind?.maxChildren && !hasRoom(workspace, node)))) {
    if (!canGetParent) return undefined;
    return { box: card, changes: [{ do: "wrap", element: node.index, node: dragged.added }], effect: "wraps it" };
  }
  if (isOnCard && hasRoom(workspace, node)) return { box: card, changes: changesFor(endOf(node)) };
  if (takesNewParent && (!hasSiblings || (top !== node && !node.children.length))) {
    const isAfter = y >= card.y + card.height / 2;
    return {
      box: { ...card, y: card.y + (isAfter ? card.height / 2 : 0), height: card.height / 2 },
      changes: joining(node, "moved" in dragged ? dragged.moved : dragged.added, Number(isAfter)),
      effect: `${isAfter ? "after" : "before"} it, in a new Sequence`,
    };
  }
  const first = diagram.cardOf(top.key);
  if (!top.parent || !hasSiblings || !first) return undefined;
  let last = first;
  while (last.children[0]?.isStacked) last = last.children[0];
  const isAfter = y > (first.y + last.y + last.height) / 2;
  return {
    box: { ...first, y: isAfter ? last.y + last.height + 2 : first.y - 6, height: 4 },
    changes: changesFor({ parent: top.parent, index: indexOf(top) + Number(isAfter) }),
  };
}
