// The user's breakpoints, which the game is told of whenever they change.

/**
 * @import { Breakpoint } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

export class Breakpoints {
  /** @type {Breakpoint[]} */
  all = [];

  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** @param {Breakpoint} point */
  has(point) {
    return this.all.some((other) => isSame(other, point));
  }

  /** @param {Breakpoint} point */
  toggle(point) {
    this.#set(this.has(point) ? this.all.filter((other) => !isSame(other, point)) : [...this.all, point]);
  }

  /** @param {number} agent */
  removeFor(agent) {
    const others = this.all.filter((point) => point.agent !== agent);
    if (others.length < this.all.length) this.#set(others);
  }

  /** @param {(key: string) => string} target gives the node to move a breakpoint to, or "" to remove it */
  move(target) {
    const moved = this.all.map((point) => ({ ...point, node: target(point.node) }));
    if (moved.some((point, i) => point.node !== this.all[i].node)) this.#set(moved.filter((point) => point.node));
  }

  /** @param {Breakpoint[]} breakpoints are taken back if the game refuses them */
  async #set(breakpoints) {
    const [session, before] = [this.#session, this.all];
    this.all = breakpoints;
    session.changed();
    if (session.isLive && !(await session.command({ do: "break", breakpoints }))) this.all = before;
    session.changed();
  }
}

/**
 * @param {Breakpoint} a
 * @param {Breakpoint} b
 */
const isSame = (a, b) => a.node === b.node && a.on === b.on && (a.agent ?? 0) === (b.agent ?? 0);
