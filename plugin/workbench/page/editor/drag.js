// Dragging a card, or a node of the palette, to a place in the tree.

import { el } from "../dom.js";
import { pathTo } from "../nodes.js";
import { endOf, hasRoom, indexOf, movingInto, putting, stackTopOf } from "./placement.js";

/**
 * @import { Diagram } from "../diagram.js"
 * @import { Box } from "../layout.js"
 * @import { EditNode } from "./open-file.js"
 * @import { Place } from "./placement.js"
 * @import { NewNode } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 */

const leastDistance = 5;
const panZone = 36;

/**
 * Follows a pointer that has gone down. Until it has moved a little, that is still a click.
 * @param {PointerEvent} start
 * @param {Workspace} workspace
 * @param {Diagram} diagram
 * @param {EditNode | NewNode} dragged
 */
export function drag(start, workspace, diagram, dragged) {
  if (start.button !== 0 || !workspace.canEdit) return;
  const moved = "element" in dragged ? dragged : undefined;
  const label = el(
    "div",
    { class: "dragged" },
    "element" in dragged ? dragged.view.label || dragged.view.name : dragged.name,
  );
  const marker = el("div", { class: "drop-marker" });
  const listening = new AbortController();
  let pointer = start;
  /** @type {(Place & {box: Box}) | undefined} */
  let target;

  const update = () => {
    if (listening.signal.aborted) return;
    requestAnimationFrame(update);
    if (!label.isConnected && Math.hypot(pointer.x - start.x, pointer.y - start.y) < leastDistance) return;
    if (!label.isConnected) document.body.append(label, marker);
    label.style.cssText = `left:${pointer.x + 12}px;top:${pointer.y + 8}px`;
    const isOver = panNearEdges(diagram, pointer);
    target = isOver ? targetAt(workspace, diagram, pointer, moved) : undefined;
    const { x = 0, y = 0, width = 0, height = 0 } = target ? diagram.viewport.onScreen(target.box) : {};
    marker.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
    marker.hidden = !target;
  };
  const end = () => {
    listening.abort();
    label.remove();
    marker.remove();
  };
  /** @param {PointerEvent} event */
  const drop = (event) => {
    pointer = event;
    update();
    const place = target;
    end();
    if (!place) return;
    diagram.element.focus();
    workspace.edit(() =>
      "element" in dragged ? movingInto(workspace, dragged, place) : putting(workspace, place, dragged),
    );
  };
  const { signal } = listening;
  /** @param {PointerEvent} event */
  const follow = (event) => {
    pointer = event;
  };
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", drop, { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(), { signal });
  update();
}

/**
 * Reports whether the pointer is over the diagram.
 * @param {Diagram} diagram
 * @param {PointerEvent} pointer
 */
function panNearEdges(diagram, { x, y }) {
  const { left, right, top, bottom } = diagram.element.getBoundingClientRect();
  if (x < left || x > right || y < top || y > bottom) return false;
  /** @type {(at: number, low: number, high: number) => number} */
  const speed = (at, low, high) => (Math.max(low + panZone - at, 0) - Math.max(at - high + panZone, 0)) / 3;
  const [dx, dy] = [speed(x, left, right), speed(y, top, bottom)];
  if (dx || dy) diagram.viewport.pan(dx, dy);
  return true;
}

/**
 * The middle of a card that has room stands for its last child. All else is before or after its stack.
 * @param {Workspace} workspace
 * @param {Diagram} diagram
 * @param {PointerEvent} pointer
 * @param {EditNode | undefined} moved
 * @returns {(Place & {box: Box}) | undefined}
 */
function targetAt(workspace, diagram, pointer, moved) {
  const card = diagram.cardAt(pointer, 10);
  const node = card && workspace.file?.nodes[card.node.index];
  if (!card || !node || (moved && pathTo(node).includes(moved))) return undefined;
  const { y } = diagram.viewport.pointOf(pointer);
  const top = stackTopOf(workspace, node);
  const hasSiblings = top.parent && (hasRoom(workspace, top.parent) || top.parent === moved?.parent);
  if (hasRoom(workspace, node) && (!hasSiblings || Math.abs(y - card.y - card.height / 2) < card.height / 3)) {
    return { ...endOf(node), box: card };
  }
  const first = diagram.cardOf(top.key);
  if (!top.parent || !hasSiblings || !first) return undefined;
  let last = first;
  while (last.children[0]?.isStacked) last = last.children[0];
  const isAfter = y > (first.y + last.y + last.height) / 2;
  const box = { ...first, y: isAfter ? last.y + last.height + 2 : first.y - 6, height: 4 };
  return { parent: top.parent, index: indexOf(top) + Number(isAfter), box };
}
