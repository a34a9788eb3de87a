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
  hasFor(agent) {
    return this.all.some((point) => point.agent === agent);
  }

  /** @param {number} agent */
  removeFor(agent) {
    if (this.hasFor(agent)) this.#set(this.all.filter((point) => point.agent !== agent));
  }

  /** @param {(key: string) => string} target gives the node to move a breakpoint to */
  move(target) {
    const moved = this.all.map((point) => ({ ...point, node: target(point.node) }));
    if (moved.every((point, i) => point.node === this.all[i].node)) return;
    this.all = moved.filter((point, i) => moved.findIndex((other) => isSame(other, point)) === i);
    this.tellGame();
  }

  tellGame() {
    if (this.#session.canControl) this.#session.tell({ do: "break", breakpoints: this.all });
  }

  /** @param {Breakpoint[]} breakpoints are taken back if the game refuses them */
  async #set(breakpoints) {
    const [session, before] = [this.#session, this.all];
    this.all = breakpoints;
    session.changed();
    if (session.canControl && !(await session.command({ do: "break", breakpoints }))) this.all = before;
    session.changed();
  }
}

/**
 * @param {Breakpoint} a
 * @param {Breakpoint} b
 */
const isSame = (a, b) => a.node === b.node && a.on === b.on && (a.agent ?? 0) === (b.agent ?? 0);
