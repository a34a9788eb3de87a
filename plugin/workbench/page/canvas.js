// What the page's canvases share.

import { el } from "./dom.js";

/** @type {Map<string, string>} */
const colors = new Map();
const probe = document.body.appendChild(el("span", { hidden: true }));

/**
 * Returns the present value of a colour of base.css.
 * @param {string} name
 */
export function color(name) {
  if (!colors.has(name)) {
    probe.style.color = `var(--${name})`;
    colors.set(name, getComputedStyle(probe).color);
  }
  return colors.get(name) ?? "";
}

/** Follows a change between light and dark. */
export function forgetColors() {
  colors.clear();
}

/**
 * Gives a canvas a size in CSS pixels, and returns it blank and ready to be drawn on in those.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function clearCanvas(canvas, width, height) {
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
