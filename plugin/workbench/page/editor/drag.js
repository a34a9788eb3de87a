// Dragging a card, or a node of the palette, to a place in the tree.

import { el } from "../dom.js";
import { titleOf } from "../nodes.js";
import { dropAt } from "./drop.js";

/**
 * @import { Diagram } from "../diagram.js"
 * @import { Dragged, Drop } from "./drop.js"
 * @import { Workspace } from "./workspace.js"
 */

const leastDistance = 5;
const panZone = 36;

/**
 * Follows a pointer that has gone down. Until it has moved a little, that is still a click.
 * @param {PointerEvent} start
 * @param {Workspace} workspace
 * @param {Diagram} diagram
 * @param {Dragged} dragged
 * @param {() => void} dropped
 */
export function drag(start, workspace, diagram, dragged, dropped) {
  if (start.button !== 0 || !workspace.canEdit) return;
  const effect = el("span", { class: "aside" });
  const label = el(
    "div",
    { class: "dragged" },
    "moved" in dragged ? titleOf(dragged.moved) : dragged.added.name,
    effect,
  );
  const marker = el("div", { class: "drop-marker" });
  const listening = new AbortController();
  let pointer = start;
  /** @type {Drop | undefined} */
  let target;

  const update = () => {
    if (listening.signal.aborted) return;
    requestAnimationFrame(update);
    if (!label.isConnected && Math.hypot(pointer.x - start.x, pointer.y - start.y) < leastDistance) return;
    if (!label.isConnected) document.body.append(marker, label);
    label.style.cssText = `left:${pointer.x + 12}px;top:${pointer.y + 8}px`;
    const isOver = panNearEdges(diagram, pointer);
    target = isOver ? dropAt(workspace, diagram, pointer, dragged) : undefined;
    effect.textContent = target?.effect ? ` ${target.effect}` : "";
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
    end();
    const changes = target?.changes;
    if (!changes) return;
    dropped();
    const text = workspace.file?.text;
    workspace.edit((_, file) => (file.text === text ? changes : [])); // an edit under way may shift the elements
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
