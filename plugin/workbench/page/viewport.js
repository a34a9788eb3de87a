// Panning and zooming, by mouse, wheel and touch.

/** @import { Box } from "./layout.js" */

const margin = 24;
const toolsHeight = 40;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  /** That of the whole diagram. */
  width = 1;

  #element;
  #moved;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();

  /**
   * @param {HTMLElement} element
   * @param {() => void} moved
   */
  constructor(element, moved) {
    this.#element = element;
    this.#moved = moved;
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    element.addEventListener("pointerdown", (event) => {
      if (!event.defaultPrevented) this.#pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    });
    element.addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
  }

  /** From afar, a tall tree shrinks only in height, or it would be a thin line. */
  get scaleAcross() {
    return Math.max(this.scale, Math.min((this.#element.clientWidth - 2 * margin) / this.width, 0.4));
  }

  /** What can be seen of the diagram. */
  get box() {
    const { clientWidth, clientHeight } = this.#element;
    const { x, y, scale, scaleAcross } = this;
    return { x: -x / scaleAcross, y: -y / scale, width: clientWidth / scaleAcross, height: clientHeight / scale };
  }

  /**
   * Returns where in the diagram a pointer is.
   * @param {{clientX: number, clientY: number}} event
   */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return { x: (clientX - left - this.x) / this.scaleAcross, y: (clientY - top - this.y) / this.scale };
  }

  /**
   * Returns where in the window a box of the diagram is.
   * @param {Box} box
   */
  onScreen({ x, y, width, height }) {
    const { left, top } = this.#element.getBoundingClientRect();
    const { scale, scaleAcross } = this;
    return {
      x: left + this.x + x * scaleAcross,
      y: top + this.y + y * scale,
      width: width * scaleAcross,
      height: height * scale,
    };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.#moved();
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} [point] of the diagram, which stays where it is
   */
  zoom(factor, point) {
    const { box } = this;
    const { x, y } = point ?? { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const { scale, scaleAcross } = this;
    this.scale = Math.min(Math.max(scale * factor, 0.001), 2);
    this.pan(x * (scaleAcross - this.scaleAcross), y * (scale - this.scale));
  }

  /**
   * Shows all of a box or, where that would be smaller than leastScale, its top left.
   * @param {Box} box
   * @param {number} [leastScale]
   */
  fit(box, leastScale = 0.001) {
    const width = this.#element.clientWidth - 2 * margin;
    const height = this.#element.clientHeight - 2 * margin - toolsHeight;
    this.scale = Math.max(Math.min(width / box.width, height / box.height, 1), leastScale);
    this.x = margin + Math.max(width - box.width * this.scaleAcross, 0) / 2 - box.x * this.scaleAcross;
    this.y = margin + toolsHeight + Math.max(height - box.height * this.scale, 0) / 2 - box.y * this.scale;
    this.#moved();
  }

  /**
   * Pans just so far that a box can be seen.
   * @param {Box} target
   */
  include(target) {
    const { box, scale, scaleAcross } = this;
    /** @type {(from: number, to: number, low: number, high: number) => number} */
    const shift = (from, to, low, high) => Math.max(low - from, Math.min(high - to, 0));
    const [side, top, bottom] = [margin / scaleAcross, (margin + toolsHeight) / scale, margin / scale];
    const dx = scaleAcross * shift(target.x, target.x + target.width, box.x + side, box.x + box.width - side);
    const dy = scale * shift(target.y, target.y + target.height, box.y + top, box.y + box.height - bottom);
    if (Math.abs(dx) + Math.abs(dy) > 0.5) this.pan(dx, dy);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-Math.max(Math.min(dy, 30), -30) / 130), this.pointOf(event));
    else if (event.shiftKey) this.pan(-dx - dy, 0);
    else this.pan(-dx, -dy);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    const [x, y] = [event.clientX, event.clientY];
    // A click may wobble a little. Once the pointer is captured, there is no click.
    if (!last || (!this.#element.hasPointerCapture(event.pointerId) && Math.hypot(x - last.x, y - last.y) < 4)) return;
    this.#element.setPointerCapture(event.pointerId);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    if (other) {
      const factor = Math.hypot(x - other.x, y - other.y) / Math.hypot(last.x - other.x, last.y - other.y);
      this.zoom(factor || 1, this.pointOf({ clientX: other.x, clientY: other.y }));
    } else {
      this.pan(x - last.x, y - last.y);
    }
    this.#pointers.set(event.pointerId, { x, y });
  }
}
