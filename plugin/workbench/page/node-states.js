// What is known of each node of one agent, worked out from its steps.

import { pathTo } from "./nodes.js";

/**
 * @import { TreeNode, Trees } from "./nodes.js"
 * @import { NamedText, NodeStatus, RunningNode, Step } from "./protocol.js"
 * @typedef {{name: string, value: string, reads?: NamedText[], time: number, order: number}} Answer
 */

/**
 * @typedef {object} NodeState It is never changed, so copies of a NodeStates can share it.
 * @property {NodeStatus} [status]
 * @property {number} [time] of the status, if that is known
 * @property {number} [order] of the status, among all steps
 * @property {number} [startOrder]
 * @property {number} [passedOrder] when an earlier sibling was last picked without asking it
 * @property {Step} [end] the step that ended it
 * @property {string} [fault]
 * @property {NamedText[]} [reads]
 * @property {Answer[]} [answers]
 */

export class NodeStates {
  #trees;
  #order = 0;
  /** @type {Map<string, NodeState>} */
  #states = new Map();

  /** @param {Trees} trees */
  constructor(trees) {
    this.#trees = trees;
  }

  copy() {
    const copy = new NodeStates(this.#trees);
    copy.#order = this.#order;
    copy.#states = new Map(this.#states);
    return copy;
  }

  clear() {
    this.#states.clear();
  }

  /** @param {TreeNode} node */
  get(node) {
    return this.#states.get(node.key) ?? {};
  }

  /**
   * Reports whether something that a node did, with that order, was before the decision now in force above it.
   * @param {TreeNode} node
   * @param {number | undefined} order
   */
  isOutdated(node, order = 0) {
    return pathTo(node).some((above) => {
      const { startOrder = 0, passedOrder = 0 } = this.get(above);
      return passedOrder > order || (above !== node && startOrder > order);
    });
  }

  /**
   * Returns the answers of a test that are still in force. None means that it was not asked.
   * @param {TreeNode} node
   */
  answersOf(node) {
    return (this.get(node).answers ?? []).filter((answer) => !this.isOutdated(node, answer.order));
  }

  /**
   * @param {Step} step
   * @param {number} time
   */
  apply(step, time) {
    const node = this.#trees.node(step.node);
    if (!node) return;
    const order = ++this.#order;
    const { status, reads } = step;
    switch (step.kind) {
      case "start":
        this.#set(node, { status: "Running", time, order, startOrder: order, fault: undefined, reads: undefined });
        if (node.view.name === "State") this.#set(node, { answers: undefined });
        break;
      case "test":
        this.#answer(node, { name: step.name ?? "", value: step.value ?? "", reads, time, order });
        if (step.value === "true" && node.view.name === "Case") this.#passSiblingsAfter(node, order);
        break;
      case "fault":
        this.#set(node, { status: "Aborted", time, order, end: undefined, fault: step.value, reads });
        break;
      case "read":
        this.#set(node, { reads });
        break;
      case "end":
        this.#set(node, { status, time, order, end: step, reads: reads ?? this.get(node).reads });
        if (status === "Aborted") this.#aborted(node, step);
        else if (node.view.answersByEnding && status !== "Skipped") {
          this.#answer(node, {
            name: "",
            value: String(status === "Success"),
            reads: this.get(node).reads,
            time,
            order,
          });
        }
    }
  }

  /**
   * Marks what must have been running before a frame: each node that ends or runs on without having started in it.
   * That is news only in the first frame of a watch, or after a gap.
   * @param {Step[]} steps of the frame
   * @param {RunningNode[]} running after it
   */
  inferRunning(steps, running) {
    /** @type {Map<string | undefined, number | undefined>} since when, if that is known */
    const found = new Map(running.map(({ node, since }) => [node, since]));
    for (const { kind, node } of steps.toReversed()) {
      if (kind === "start") found.delete(node);
      if (kind === "end") found.set(node, undefined);
    }
    for (const [key, time] of found) {
      const node = this.#trees.node(key);
      if (!node || node.view.answersByEnding || this.get(node).status === "Running") continue;
      this.#set(node, { status: "Running", time, order: this.#order });
    }
  }

  /**
   * Makes just those nodes running that the game says are. Steps alone miss what was before the watch.
   * @param {RunningNode[]} running
   */
  settle(running) {
    const keys = new Set(running.map((entry) => entry.node));
    for (const [key, state] of this.#states) {
      if (state.status === "Running" && !keys.has(key)) this.#states.set(key, { ...state, status: undefined });
    }
    for (const { node, since } of running) {
      const state = this.#states.get(node);
      if (state?.status !== "Running" || state.time !== since) {
        this.#states.set(node, { ...state, status: "Running", time: since, order: this.#order });
      }
    }
  }

  /**
   * Notes that some steps were made again, so that what they ended is not that long ago.
   * @param {Step[]} steps
   * @param {number} time
   */
  repeat(steps, time) {
    for (const node of steps.flatMap((step) => (step.kind === "end" && this.#trees.node(step.node)) || [])) {
      if (this.get(node).status !== "Running") this.#set(node, { time });
    }
  }

  /**
   * @param {TreeNode} node
   * @param {Step} step
   */
  #aborted(node, step) {
    const winner = pathTo(this.#trees.node(step.by)).find((above) => above.parent === node.parent && above !== node);
    if (winner && node.parent?.view.name.startsWith("Reactive")) this.#passSiblingsAfter(winner, this.#order);
  }

  /**
   * @param {TreeNode} node
   * @param {number} order
   */
  #passSiblingsAfter(node, order) {
    for (const sibling of node.parent?.children ?? []) {
      if (sibling.index > node.index) this.#set(sibling, { passedOrder: order });
    }
  }

  /**
   * A node's tests are asked in order, so those after this one have yet to be asked again.
   * @param {TreeNode} node
   * @param {Answer} answer
   */
  #answer(node, answer) {
    const answers = this.get(node).answers ?? [];
    // A transition has the name of its target, so in one frame several can have the same.
    const isOtherTransition = (/** @type {Answer} */ other) =>
      answer.name.startsWith("→") && other.time === answer.time;
    const at = answers.findIndex((other) => other.name === answer.name && !isOtherTransition(other));
    this.#set(node, { answers: [...(at < 0 ? answers : answers.slice(0, at)), answer] });
  }

  /**
   * @param {TreeNode} node
   * @param {NodeState} change
   */
  #set(node, change) {
    this.#states.set(node.key, { ...this.get(node), ...change });
  }
}
