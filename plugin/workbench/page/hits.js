// The breakpoints that have paused the game in one frame.

/**
 * @import { Update } from "./protocol.js"
 * @import { Moment } from "./recording.js"
 * @import { Session } from "./session.js"
 */

export class Hits {
  /** The index of the one that the page has gone to. */
  place = 0;

  #session;

  /**
   * @param {Session} session
   * @param {Update} update whose moments the session has just recorded
   */
  constructor(session, { hits = [], moreHits = false }) {
    this.#session = session;
    /** Whether there were more than the game has told of. */
    this.hasMore = moreHits;
    /** @type {{agent: number, moment: Moment, step: number}[]} */
    this.all = hits.flatMap(({ agent, step }) => {
      const moment = session.recordings.get(agent)?.moments.at(-1);
      return moment ? { agent, moment, step } : [];
    });
  }

  get current() {
    return this.all.at(this.place);
  }

  /** @param {number} place after the last comes the first */
  goTo(place) {
    this.place = place % this.all.length;
    if (!this.current) return;
    const [session, { agent, moment, step }] = [this.#session, this.current];
    session.show(agent);
    session.moveCursor({ time: moment.time, moment, step });
    session.select(moment.steps[step]?.node ?? "");
    session.reveal(session.node);
  }
}
