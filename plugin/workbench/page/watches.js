// The agents that a page watches, and their recordings. The archive keeps each recording, however it ends.

import { agentName } from "./agents.js";
import { listEntries, readEntries, Writer } from "./archive.js";
import { Refusal } from "./connection.js";
import { notify, notifyError } from "./notices.js";
import { Recording } from "./recording.js";

/**
 * @import { Take } from "./archive.js"
 * @import { SentMoment } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

/** There is room for so many agents that the user has chosen, and for as many that breakpoints have found. */
const maxWatched = 8;

/** @param {unknown} error */
const isNotFound = (error) => error instanceof Refusal && error.status === 404;

export class Watches {
  /** @type {Map<number, Recording>} */
  recordings = new Map();

  #session;
  /** @type {Take | undefined} */
  #take;
  /** @type {Map<number, Writer>} */
  #writers = new Map();
  /** @type {Set<number>} those that only a breakpoint has asked for */
  #found = new Set();

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** The agents that the user has chosen, or is using. */
  get wanted() {
    return [...this.recordings.keys()].filter((agent) => !this.#found.has(agent) || this.#isInUse(agent));
  }

  /**
   * Begins new recordings, since the old ones cannot go on.
   * @param {number[]} [agents] or else the same ones
   */
  restart(agents = [...this.recordings.keys()]) {
    for (const writer of this.#writers.values()) writer.stop();
    this.#writers.clear();
    this.#take = undefined;
    this.recordings = new Map(agents.map((agent) => [agent, new Recording(agent, this.#session.trees)]));
    this.#found = new Set(agents.filter((agent) => this.#found.has(agent)));
  }

  /**
   * Reports whether there is now a recording of an agent. If not, the user has been told why.
   * @param {number} agent
   */
  async watch(agent) {
    this.#found.delete(agent);
    if (this.recordings.has(agent)) return true;
    this.#open(agent); // its first moment may come before the answer
    try {
      await this.#session.connection.command({ do: "watch", agent }).catch((error) => this.#reopen(agent, error));
    } catch (error) {
      this.close(agent);
      notifyError(error);
    }
    this.#makeRoom([agent]);
    return this.recordings.has(agent);
  }

  /**
   * Takes on agents that the game has begun to watch by itself.
   * @param {number[]} agents
   * @param {{areFound: boolean}} why whether by a breakpoint
   */
  adopt(agents, { areFound }) {
    for (const agent of agents) {
      if (!areFound) this.#found.delete(agent);
      if (this.recordings.has(agent)) continue;
      if (areFound) this.#found.add(agent);
      this.#open(agent);
    }
    this.#makeRoom(agents);
  }

  /** @param {number} agent */
  close(agent) {
    if (this.#session.agent === agent) this.#session.show(0);
    this.#writers.get(agent)?.stop();
    for (const all of [this.recordings, this.#writers, this.#found]) all.delete(agent);
    this.#session.tell({ do: "unwatch", agent });
  }

  /** @param {SentMoment} moment */
  record(moment) {
    const session = this.#session;
    const recording = this.recordings.get(moment.agent);
    if (!recording || !(recording.moments.length || moment.running)) return; // it has only the changes since a moment of a closed recording
    if (!recording.moments.length && !session.isTry) {
      this.#take ??= { id: String(Math.random()), system: session.connection.system, began: Date.now() };
      this.#writers.set(moment.agent, new Writer(recording, this.#take, () => session.now));
    }
    recording.add(moment);
  }

  /** Watches them all again, on a new link. It throws if that has to be repeated. */
  async tellGame() {
    for (const [agent, recording] of this.recordings) {
      if (recording.isGone) continue;
      await this.#session.connection.command({ do: "watch", agent }).catch((error) => {
        if (!isNotFound(error)) throw error;
        const last = recording.moments.at(-1);
        if (last) recording.add({ agent, tree: last.tree, time: this.#session.now, isGone: true, running: [] });
        else this.close(agent);
      });
    }
  }

  /** @param {number} agent */
  #isInUse(agent) {
    return agent === this.#session.agent || this.#session.breakpoints.hasFor(agent);
  }

  /** @param {number} agent */
  #open(agent) {
    this.recordings.set(agent, new Recording(agent, this.#session.trees));
  }

  /**
   * Brings back what was recorded of an agent that is gone, or else throws why it cannot be watched.
   * @param {number} agent
   * @param {unknown} error
   */
  async #reopen(agent, error) {
    if (!isNotFound(error)) throw error;
    const entries = (await listEntries()).filter((entry) => entry.agent === agent && entry.take.id === this.#take?.id);
    if (!entries.length) throw new Error(`agent ${agentName(agent)} is gone, and was not being watched`);
    const { recordings, time } = await readEntries(entries, this.#session.trees);
    recordings[0].beginGap(time);
    this.recordings.set(agent, recordings[0]);
  }

  /**
   * Stops the oldest watches, but none that is shown or has a breakpoint.
   * @param {number[]} newcomers
   */
  #makeRoom(newcomers) {
    const mayStop = (/** @type {number} */ agent) => !newcomers.includes(agent) && !this.#isInUse(agent);
    for (const areFound of [false, true]) {
      const agents = [...this.recordings.keys()].filter((agent) => this.#found.has(agent) === areFound);
      for (const agent of agents.filter(mayStop).slice(0, Math.max(agents.length - maxWatched, 0))) {
        this.close(agent);
        if (!areFound)
          notify(`The page has stopped watching ${agentName(agent)} to make room. It is under Recordings.`);
      }
    }
  }
}
