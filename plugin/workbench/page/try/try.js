// A tree that runs with no game, and the steps that the designer has taken in it.

import { keepChoices, keptChoices } from "../choices.js";
import { notifyError } from "../notices.js";

/**
 * @import { Connection } from "../connection.js"
 * @import { Session } from "../session.js"
 * @import { SavedScenario, TryRequest, TryView } from "./protocol.js"
 * @typedef {{session: Session, restart(): void, leave(): void}} Host The session is a new one, apart from the game's.
 */

export class Try {
  /** @type {string[]} as in a scenario */
  steps = [];
  /** Whether a step that is taken in a pause runs one frame. */
  runsFrames = true;

  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * Throws the loader's mistakes, if the tree has any.
   * @param {Connection} connection
   * @param {TryRequest} request
   * @param {Host} host
   */
  static async begin(connection, request, host) {
    return new Try(request, await connection.post("try", request), host);
  }

  /**
   * @param {TryRequest} request
   * @param {TryView} view
   * @param {Host} host
   */
  constructor(request, { system, inputs = [], leaves = [] }, { session, restart, leave }) {
    this.request = request;
    this.inputs = inputs;
    this.leaves = leaves;
    this.session = session;
    this.restart = restart;
    this.leave = leave;
    session.tried = `${request.name} ${request.tree}`;
    /** Those of the latest try of this tree that had any. */
    this.earlierSteps = keptChoices(`steps ${session.tried}`).steps;
    session.connect(system);
  }

  /**
   * Takes some steps after those that are under way, and reports whether it did. A mistake is shown to the user.
   * @param {...string} lines
   */
  take(...lines) {
    const { connection } = this.session;
    const takeAll = async () => {
      this.session.moveCursor(undefined); // first, since a step may hit a breakpoint, which sets the cursor
      for (const [i, line] of lines.entries()) {
        const runsFrame = this.runsFrames && i === lines.length - 1;
        this.steps = await connection.post("take", { system: connection.system, line, runsFrame });
        keepChoices(`steps ${this.session.tried}`, { steps: this.steps });
      }
      return true;
    };
    const result = this.#queue.then(takeAll).catch(notifyError);
    this.#queue = result;
    return result.then(Boolean);
  }

  /**
   * @param {string} name of a new file
   * @param {string} title
   * @returns {Promise<SavedScenario>}
   */
  save(name, title) {
    const { connection } = this.session;
    return connection.post("scenario", { system: connection.system, name, title });
  }
}
