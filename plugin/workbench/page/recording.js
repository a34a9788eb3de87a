// One agent's moments, and how it stood at any of them.

import { Lanes } from "./lanes.js";
import { NodeStates } from "./node-states.js";

/**
 * @import { Trees } from "./nodes.js"
 * @import { NamedText, RunningNode, SentMoment, Step, TreeView } from "./protocol.js"
 * @typedef {SentMoment & {steps: Step[], running: RunningNode[], variables: NamedText[], queue: NamedText[]}} Moment
 */

/** States are kept for one moment in so many, and worked out from there for the others. */
export const keyInterval = 200;
const maxMoments = 100 * keyInterval;
const maxSteps = 500_000;

export class Recording {
  /** @type {Moment[]} */
  moments = [];
  /** @type {Map<string, string>} the tree that last ran in each Graft node */
  grafts = new Map();
  /** @type {Set<TreeView>} those that its moments are about */
  usedTrees = new Set();
  /** How many moments it has dropped to stay within its limit. That is a multiple of keyInterval. */
  forgotten = 0;

  #trees;
  #latest;
  #steps = 0;
  /** @type {NodeStates[]} from just before every keyInterval'th moment */
  #keys = [];

  /**
   * @param {number} agent
   * @param {Trees} trees
   */
  constructor(agent, trees) {
    this.agent = agent;
    this.lanes = new Lanes(trees);
    this.#trees = trees;
    this.#latest = new NodeStates(trees);
  }

  get isGone() {
    return this.moments.at(-1)?.isGone === true;
  }

  /** @param {SentMoment} sent */
  add({ gapSince, ...sent }) {
    const before = this.moments.at(-1);
    const { steps = [], running = before?.running ?? [], variables = before?.variables ?? [] } = sent;
    if (gapSince) this.beginGap(gapSince);
    this.#push({ ...sent, steps, running, variables, queue: sent.queue ?? before?.queue ?? [] });
  }

  /**
   * Notes that nothing is known from a time until the next moment.
   * @param {number} time
   */
  beginGap(time) {
    const last = this.moments.at(-1);
    if (!last || last.isUnknown || last.isGone) return;
    this.add({ agent: this.agent, tree: last.tree, time, isUnknown: true, running: [], variables: [], queue: [] });
  }

  /** @param {Moment} moment */
  #push(moment) {
    const { steps, running } = moment;
    const before = this.moments.at(-1);
    if (this.moments.length % keyInterval === 0) {
      this.#forgetOldest();
      this.#keys.push(this.#latest.copy());
    }
    this.moments.push(moment);
    this.#steps += steps.length;
    play(this.#latest, moment);
    this.lanes.add(moment, before);
    for (const { slot, node } of running) {
      if (slot) this.grafts.set(slot, this.#trees.node(node)?.tree.id ?? "");
    }
    for (const key of [`${moment.tree}:0`, ...[...steps, ...running].map(({ node }) => node)]) {
      const node = this.#trees.node(key);
      if (node) this.usedTrees.add(node.tree);
    }
  }

  /** @param {number} until when the latest steps were last repeated */
  repeatUntil(until) {
    const moment = this.moments.findLast(({ steps }) => steps.length);
    if (!moment) return;
    moment.until = until;
    this.#latest.repeat(moment.steps, until);
  }

  #forgetOldest() {
    while (this.moments.length >= maxMoments || (this.#steps > maxSteps && this.moments.length > keyInterval)) {
      for (const moment of this.moments.splice(0, keyInterval)) this.#steps -= moment.steps.length;
      this.#keys.shift();
      this.forgotten += keyInterval;
      this.lanes.forgetBefore(this.moments[0].time);
    }
  }

  /**
   * Returns the index of the last moment that is no later than a time, or -1. A gap begins just after its time.
   * @param {number} time
   */
  indexAt(time) {
    const at = firstIndex(this.moments, (moment) => moment.time > time) - 1;
    return this.moments[at]?.isUnknown && this.moments[at].time === time ? at - 1 : at;
  }

  /**
   * Returns how the nodes stood after a moment, or after one step of it.
   * @param {Moment} moment
   * @param {number} [step]
   */
  statesAt(moment, step) {
    if (moment === this.moments.at(-1) && step === undefined) return this.#latest;
    const at = this.moments.lastIndexOf(moment);
    const states = this.#keys[Math.floor(at / keyInterval)].copy();
    for (let i = at - (at % keyInterval); i < at; i++) play(states, this.moments[i]);
    play(states, this.moments[at], step);
    return states;
  }

  /**
   * Returns some moments as they were sent, but the first with all its lists.
   * @returns {SentMoment[]}
   */
  sent(from = 0, to = Infinity) {
    return this.moments.slice(from, to).map((moment, i, moments) => {
      const lists = /** @type {const} */ (["running", "variables", "queue"]);
      const same = lists.filter((list) => moment[list] === moments[i - 1]?.[list]);
      return { ...moment, ...Object.fromEntries(same.map((list) => [list, undefined])) };
    });
  }
}

/**
 * @param {NodeStates} states
 * @param {Moment} moment
 * @param {number} [lastStep]
 */
function play(states, moment, lastStep) {
  const steps = lastStep === undefined ? moment.steps : moment.steps.slice(0, lastStep + 1);
  if (moment.afterGap || moment.isUnknown) states.clear();
  if (lastStep !== undefined) states.inferRunning(moment.steps, moment.running);
  for (const step of steps) states.apply(step, moment.time);
  if (lastStep !== undefined) return;
  states.settle(moment.running);
  if (moment.until) states.repeat(steps, moment.until);
}

/**
 * Returns the index of the first element that passes a test which all later ones pass too, or the length.
 * @template T
 * @param {T[]} list
 * @param {(element: T) => boolean} passes
 */
export function firstIndex(list, passes) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
