// The part of the diagram that is drawn: its edges and, from afar, its cards.

import { color } from "./canvas.js";
import { columnGap } from "./layout.js";
import { titleOf } from "./nodes.js";

/**
 * @import { Look } from "./card.js"
 * @import { Box, Card } from "./layout.js"
 */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Card[]} cards
 * @param {Box} view
 * @param {number} scale
 * @param {(card: Card) => boolean} isRunning
 */
export function drawEdges(pen, cards, view, scale, isRunning) {
  const [plain, running] = [new Path2D(), new Path2D()];
  for (const card of cards) {
    const { parent } = card;
    if (!parent || card.isStacked || card.x < view.x || card.x - columnGap > view.x + view.width) continue;
    const [from, to] = [parent.y + parent.height / 2, card.y + 14];
    if (Math.max(from, to) < view.y || Math.min(from, to) > view.y + view.height) continue;
    const [path, middle] = [isRunning(card) ? running : plain, card.x - columnGap / 2];
    const radius = Math.min(Math.abs(to - from) / 2, 8);
    path.moveTo(card.x - columnGap, from);
    path.arcTo(middle, from, middle, to, radius);
    path.arcTo(middle, to, card.x, to, radius);
    path.lineTo(card.x, to);
  }
  Object.assign(pen, { strokeStyle: color("edge"), lineWidth: Math.max(1.25, 0.75 / scale) });
  pen.stroke(plain);
  Object.assign(pen, { strokeStyle: color("Running"), lineWidth: Math.max(2.5, 2 / scale) });
  pen.stroke(running);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Card} card
 * @param {Look} look
 * @param {number} scale
 * @param {boolean} isMarked
 */
export function drawDistantCard(pen, { x, y, width, height, node }, look, scale, isMarked) {
  const status = look.status === "Idle" || look.isOutdated ? undefined : look.status;
  pen.fillStyle = color("distant");
  pen.fillRect(x, y, width, height - 2);
  pen.fillStyle = color(status ?? "heat");
  pen.globalAlpha = status ? (status === "Running" ? 0.75 : 0.35) : (look.heat ?? 0) * 0.8;
  pen.fillRect(x, y, width, height - 2);
  pen.globalAlpha = 1;
  if (scale > 0.2) {
    Object.assign(pen, { fillStyle: color("text"), font: "32px system-ui, sans-serif", textBaseline: "middle" });
    pen.fillText(titleOf(node).slice(0, 18), x + 10, y + height / 2, width - 20);
  }
  if (isMarked) {
    Object.assign(pen, { strokeStyle: color("focus"), lineWidth: 2 / scale });
    pen.strokeRect(x, y, width, height);
  }
}
