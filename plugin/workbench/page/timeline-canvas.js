// Drawing the lanes of the timeline.

import { color } from "./canvas.js";
import { clock, glyphs } from "./format.js";
import { firstIndex } from "./recording.js";

/**
 * @import { Lane, Span } from "./lanes.js"
 * @typedef {{from: number, to: number, first: number, now: number, width: number}} Scale
 */

export const titleWidth = 168;
export const laneHeight = 19;
export const rulerHeight = 20;
const rightMargin = 14;
const font = "11px system-ui, sans-serif";

/** @type {(scale: Scale, time: number) => number} */
const xOf = ({ from, to, width }, time) =>
  titleWidth + ((time - from) / (to - from)) * (width - titleWidth - rightMargin);

/** @type {(scale: Scale, x: number) => number} */
export const timeOf = ({ from, to, width }, x) =>
  from + ((x - titleWidth) / (width - titleWidth - rightMargin)) * (to - from);

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scale} scale
 */
export function drawRuler(pen, scale) {
  const least = timeOf(scale, titleWidth + 80) - scale.from;
  const step = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600].find((s) => s >= least) ?? 1800;
  Object.assign(pen, { font, textBaseline: "middle", fillStyle: color("muted") });
  for (let n = Math.max(Math.ceil(scale.from / step), 0); n * step <= scale.to; n++) {
    const x = Math.round(xOf(scale, n * step));
    pen.fillRect(x, 4, 1, rulerHeight - 4);
    pen.fillText(
      clock(n * step).replace(/\.?0{1,3}$/, (end) => (end[0] === "." ? "" : end)),
      x + 4,
      rulerHeight / 2,
    );
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scale} scale
 * @param {number} time
 * @param {number} height
 */
export function drawCursor(pen, scale, time, height) {
  pen.fillStyle = color("focus");
  if (time >= scale.from) pen.fillRect(Math.round(xOf(scale, time)) - 1, 0, 2, height);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scale} scale
 * @param {Lane} lane
 * @param {number} y
 */
export function drawLane(pen, scale, lane, y) {
  Object.assign(pen, { font, textBaseline: "middle", fillStyle: color("line") });
  pen.fillRect(0, y + laneHeight - 1, scale.width, 1);
  pen.fillStyle = color(lane.kind === "branch" ? "text" : "muted");
  let title = lane.title.slice(-60);
  while (title.length > 2 && pen.measureText(title).width > titleWidth - 20) title = `…${title.slice(2)}`;
  pen.fillText(title, 12, y + laneHeight / 2);

  const { spans } = lane;
  let drawnTo = -Infinity;
  for (let i = Math.max(firstIndex(spans, ({ from }) => from >= scale.from) - 2, 0); spans[i]?.from <= scale.to; i++) {
    const left = Math.max(xOf(scale, Math.max(spans[i].from, scale.first)), titleWidth);
    const right = xOf(scale, Math.min(spans[i].to, scale.now, scale.to));
    const isLost = right < drawnTo + 1.5 && i < spans.length - 1; // many in one pixel look like one
    if (right < titleWidth || isLost) continue;
    drawnTo = right;
    if (lane.kind === "events") drawEvent(pen, spans[i], left, xOf(scale, spans[i + 1]?.from ?? scale.to), y);
    else drawSpan(pen, spans[i], left, right, y, lane.kind);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Span} span
 * @param {number} left
 * @param {number} right
 * @param {number} y
 * @param {Lane["kind"]} kind
 */
function drawSpan(pen, { text, status }, left, right, y, kind) {
  const tone = color(kind === "variable" ? "muted" : (status ?? "Running"));
  Object.assign(pen, { fillStyle: tone, globalAlpha: kind === "variable" ? 0.1 : 0.22 });
  pen.fillRect(left, y + 2, right - left, laneHeight - 5);
  pen.globalAlpha = kind === "variable" ? 0.6 : 1;
  pen.fillRect(left, y + 2, 1, laneHeight - 5);
  pen.globalAlpha = 1;
  const glyphWidth = status && right - left > 14 ? 12 : 0;
  if (status && glyphWidth) pen.fillText(glyphs[status], right - glyphWidth, y + laneHeight / 2);
  writeWithin(pen, text, left + 4, right - glyphWidth - 2, y);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Span} span
 * @param {number} x
 * @param {number} nextX
 * @param {number} y
 */
function drawEvent(pen, { text, status }, x, nextX, y) {
  pen.fillStyle = color(status ?? "Running");
  pen.fillText(status ? glyphs[status] : "◆", x - 4, y + laneHeight / 2);
  writeWithin(pen, text, x + 9, nextX - 6, y);
}

/** @type {(pen: CanvasRenderingContext2D, text: string, left: number, right: number, y: number) => void} */
function writeWithin(pen, text, left, right, y) {
  if (right - left < 18) return;
  const share = (right - left) / pen.measureText(text).width;
  pen.fillStyle = color("text");
  pen.fillText(share >= 1 ? text : `${text.slice(0, Math.max(text.length * share - 2, 1))}…`, left, y + laneHeight / 2);
}
