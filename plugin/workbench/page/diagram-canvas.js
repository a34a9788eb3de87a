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
 * @param {(card: Card) => boolean} isRunning
 */
export function drawEdges(pen, cards, view, isRunning) {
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
  stroke(pen, plain, "edge", 1);
  stroke(pen, running, "Running", 2.25);
}

/**
 * Draws a line whose width is in pixels, whatever the zoom.
 * @param {CanvasRenderingContext2D} pen
 * @param {Path2D} path
 * @param {string} colorName
 * @param {number} width
 */
function stroke(pen, path, colorName, width) {
  const onScreen = new Path2D();
  onScreen.addPath(path, pen.getTransform());
  pen.save();
  pen.resetTransform();
  Object.assign(pen, { strokeStyle: color(colorName), lineWidth: width * devicePixelRatio });
  pen.stroke(onScreen);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Card} card
 * @param {Look} look
 * @param {boolean} isMarked
 */
export function drawDistantCard(pen, { x, y, width, height, node }, look, isMarked) {
  const status = look.status === "Idle" || look.isOutdated ? undefined : look.status;
  pen.fillStyle = color("distant");
  pen.globalAlpha = look.isOff ? 0.35 : 1;
  pen.fillRect(x, y, width, height - 2);
  pen.fillStyle = color(status ?? "heat");
  pen.globalAlpha = status ? (status === "Running" ? 0.75 : 0.35) : (look.heat ?? 0) * 0.42;
  pen.fillRect(x, y, width, height - 2);
  pen.globalAlpha = 1;
  if (isMarked || look.isCause) {
    const outline = new Path2D();
    outline.rect(x, y, width, height);
    if (look.isCause) stroke(pen, outline, "Failure", 4);
    if (isMarked) stroke(pen, outline, "focus", 2);
  }
  const { a: across, d: down } = pen.getTransform();
  if (height * down > 9 * devicePixelRatio) {
    pen.save();
    pen.transform(devicePixelRatio / across, 0, 0, devicePixelRatio / down, x, y + height / 2);
    Object.assign(pen, { fillStyle: color("text"), font: "10px system-ui, sans-serif", textBaseline: "middle" });
    pen.fillText(titleOf(node).slice(0, (width * across) / devicePixelRatio / 6.5), 4, 0);
    pen.restore();
  }
}
