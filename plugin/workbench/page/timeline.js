// The timeline of the watched agents, and moving about in it.

import { agentName } from "./agents.js";
import { clearCanvas } from "./canvas.js";
import { button, el, inputValue, patch } from "./dom.js";
import { clock, span } from "./format.js";
import { exportRecordings } from "./recording-file.js";
import { drawCursor, drawLane, drawRuler, laneHeight, rulerHeight, timeOf, titleWidth } from "./timeline-canvas.js";

/**
 * @import { Lane } from "./lanes.js"
 * @import { Session } from "./session.js"
 * @import { Scale } from "./timeline-canvas.js"
 */

const usualSeconds = 20;
const leastSeconds = 0.25;

export class Timeline {
  #session;
  #bar = el("div", { class: "bar" });
  #ruler = el("canvas");
  #canvas = el("canvas", { role: "img", "aria-label": "A lane for each branch, for events and for each variable" });
  #scroller = el("div", { class: "lanes" }, this.#canvas);
  /** @type {Scale} */
  #scale = { from: 0, to: usualSeconds, first: 0, now: 0, width: 0 };
  /** @type {Lane[]} */
  #lanes = [];
  #seconds = usualSeconds;
  #hasZoomed = false;

  /**
   * @param {HTMLElement} element
   * @param {Session} session
   */
  constructor(element, session) {
    this.#session = session;
    element.replaceChildren(this.#bar, this.#ruler, this.#scroller);
    for (const canvas of [this.#ruler, this.#canvas]) {
      canvas.onpointerdown = (event) => {
        if (event.offsetX < titleWidth) return;
        canvas.setPointerCapture(event.pointerId);
        this.#scrub(event);
      };
      canvas.onpointermove = (event) => {
        if (canvas.hasPointerCapture(event.pointerId)) this.#scrub(event);
        else canvas.title = canvas === this.#canvas ? this.#describe(event) : "";
      };
      canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    }
    new ResizeObserver(session.changed).observe(this.#scroller);
  }

  /**
   * Goes to the next or the previous frame in which something changed.
   * @param {1 | -1} direction
   */
  stepMoments(direction) {
    const { recording, place, cursor, now } = this.#session;
    const moments = recording?.moments ?? [];
    const isPast = (cursor?.time ?? now) > moments[place]?.time;
    let at = direction < 0 && isPast ? place : place + direction;
    if (moments[at]?.isUnknown) at += direction;
    const next = moments[at];
    if (next) this.#session.moveCursor({ time: next.time, moment: next });
  }

  renderBar() {
    const session = this.#session;
    const { cursor, now } = session;
    const { first } = this.#scale;
    /** @type {(label: string, keys?: string) => Record<string, string>} */
    const named = (label, keys) => ({ "aria-label": label, title: keys ? `${label} ( ${keys} )` : label });
    /** @param {Event} event */
    const onkeydown = (event) => {
      const direction = event instanceof KeyboardEvent && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (direction !== 1 && direction !== -1) return;
      event.preventDefault();
      this.stepMoments(direction);
    };
    patch(
      this.#bar,
      el("h3", {}, "Timeline"),
      button("‹", () => this.stepMoments(-1), named("Previous change", ",")),
      button("›", () => this.stepMoments(1), named("Next change", ".")),
      el("input", {
        type: "range",
        min: first,
        max: now,
        step: "any",
        value: cursor?.time ?? now,
        "aria-label": "Time",
        "aria-valuetext": clock(cursor?.time ?? now),
        oninput: (event) => session.moveCursor({ time: Math.max(Number(inputValue(event)), first) }),
        onkeydown,
      }),
      el("output", {}, clock(cursor?.time ?? now)),
      button(session.pastName ? "End" : "Live", () => session.moveCursor(undefined), {
        class: "toggle",
        "aria-pressed": !cursor,
        title: "Back to the present ( L )",
      }),
      button("−", () => this.#zoom(2), named("Show more time")),
      button("+", () => this.#zoom(0.5), named("Show less time")),
      button("Export", () => exportRecordings({ time: session.now, recordings: [...session.recordings.values()] }), {
        title: "Save the recording of all watched agents",
      }),
    );
  }

  draw() {
    const { recording, recordings, cursor, now, agent, isTry } = this.#session;
    // A try is often only a few frames long, so its scale grows with it.
    if (isTry && !this.#hasZoomed) this.#seconds = Math.min(Math.max(1.25 * now, leastSeconds), usualSeconds);
    const others = [...recordings.values()].filter((other) => other.agent !== agent);
    this.#lanes = [
      ...(recording?.lanes.all() ?? []),
      ...others.flatMap((other) =>
        other.lanes
          .all()
          .filter(({ kind }) => kind !== "variable")
          .map((lane) => ({ ...lane, title: `${agentName(other.agent)} ${lane.title}` })),
      ),
    ];
    const first = Math.min(...[...recordings.values()].map(({ moments }) => moments[0]?.time ?? now));
    // While the cursor is set, the lanes stand still, and move only to keep it in view.
    const end = cursor ? Math.min(Math.max(this.#scale.to, cursor.time), cursor.time + this.#seconds) : now;
    const to = Math.max(end, first + 0.99 * this.#seconds); // with room for a mark at the first moment
    const scale = { from: to - this.#seconds, to, first, now, width: this.#scroller.clientWidth };
    this.#scale = scale;

    const ruler = clearCanvas(this.#ruler, scale.width, rulerHeight);
    drawRuler(ruler, scale);
    const height = Math.max(this.#lanes.length * laneHeight, this.#scroller.clientHeight);
    const pen = clearCanvas(this.#canvas, scale.width, height);
    this.#lanes.forEach((lane, i) => {
      drawLane(pen, scale, lane, i * laneHeight);
    });
    drawCursor(ruler, scale, cursor?.time ?? now, rulerHeight);
    drawCursor(pen, scale, cursor?.time ?? now, height);
  }

  /** @param {PointerEvent} event */
  #scrub(event) {
    const { first, now } = this.#scale;
    this.#session.moveCursor({ time: Math.min(Math.max(timeOf(this.#scale, event.offsetX), first), now) });
  }

  /** @param {PointerEvent} event */
  #describe({ offsetX, offsetY }) {
    const lane = this.#lanes[Math.floor(offsetY / laneHeight)];
    const [from, to] = [timeOf(this.#scale, offsetX - 3), timeOf(this.#scale, offsetX + 3)];
    const found = offsetX >= titleWidth && lane?.spans.findLast((other) => other.from <= to && other.to >= from);
    if (!found) return lane?.title ?? "";
    const length = Math.min(found.to, this.#scale.now) - found.from;
    return `${found.text}\nat ${clock(found.from)}${length ? `, for ${span(length)}` : ""}\n${found.status ?? ""}`;
  }

  /** @param {number} factor */
  #zoom(factor) {
    const before = this.#seconds;
    this.#seconds = Math.min(Math.max(before * factor, leastSeconds), 3600);
    this.#hasZoomed = true;
    const anchor = this.#session.cursor?.time ?? this.#scale.to;
    this.#scale.to = anchor + ((this.#scale.to - anchor) * this.#seconds) / before;
    this.#session.changed();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#zoom(event.deltaY > 0 ? 1.15 : 1 / 1.15);
  }
}
