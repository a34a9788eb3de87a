// The user's breakpoints, which the game is told of whenever they change.

/**
 * @import { Breakpoint, Command } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

export class Breakpoints {
  /** @type {Breakpoint[]} */
  all = [];

  #session;
  /** @type {Promise<void>} */
  #sending = Promise.resolve();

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
    this.#send((command) => this.#session.tell(command));
  }

  /** @param {Breakpoint[]} breakpoints are taken back if the game refuses them */
  #set(breakpoints) {
    const [session, before] = [this.#session, this.all];
    this.all = breakpoints;
    session.changed();
    this.#send(async (command) => {
      if (!(await session.command(command)) && this.all === breakpoints) this.all = before;
      session.changed();
    });
  }

  /**
   * Sends one list at a time, so that the game ends up with the latest.
   * @param {(command: Command) => Promise<void>} send
   */
  #send(send) {
    const session = this.#session;
    this.#sending = this.#sending.then(async () => {
      if (session.canControl && session.breakpoints === this) await send({ do: "break", breakpoints: this.all });
    });
  }
}

/**
 * @param {Breakpoint} a
 * @param {Breakpoint} b
 */
const isSame = (a, b) => a.node === b.node && a.on === b.on && (a.agent ?? 0) === (b.agent ?? 0);
