// One agent's past, sorted into the lanes of the timeline.

import { pathTo, titleOf } from "./nodes.js";

/**
 * @import { TreeNode, Trees } from "./nodes.js"
 * @import { Moment } from "./recording.js"
 * @import { NodeStatus } from "./protocol.js"
 * @typedef {{from: number, to: number, text: string, node?: string, status?: NodeStatus | "Fault"}} Span
 * @typedef {{kind: "branch" | "events" | "variable", title: string, order: number, spans: Span[]}} Lane
 */

const choosesBranches = /Priority|Utility|StateMachine|Parallel|Fallback|Else$|^Switch/;

export class Lanes {
  #trees;
  /** @type {Map<string, Lane>} */
  #lanes = new Map();
  /** @type {Map<string, Span>} those of the running nodes that have no running child */
  #open = new Map();

  /** @param {Trees} trees */
  constructor(trees) {
    this.#trees = trees;
  }

  /** Returns the branches in the order of the tree, then the events, then the variables that have changed. */
  all() {
    const isWorthShowing = (/** @type {Lane} */ { kind, spans }) =>
      spans.some(({ text }) => kind !== "variable" || text !== spans[0].text);
    return [...this.#lanes.values()].filter(isWorthShowing).sort((a, b) => a.order - b.order);
  }

  /**
   * @param {Moment} moment
   * @param {Moment | undefined} before
   */
  add(moment, before) {
    if (moment.running !== before?.running) this.#addRunning(moment);
    const at = { from: moment.time, to: moment.time };
    for (const step of moment.steps) {
      if (step.kind === "event") this.#addEvent({ ...at, text: `${step.name} ${step.value ?? ""}` });
      if (step.kind === "log") this.#addEvent({ ...at, text: step.value ?? "", node: step.node });
      if (step.kind === "fault") this.#addEvent({ ...at, text: step.value ?? "", node: step.node, status: "Fault" });
    }
    if (moment.isUnknown) this.#addEvent({ ...at, text: "not recorded from here", status: "Skipped" });
    else if (moment.isGone && !before?.isGone) this.#addEvent({ ...at, text: "is gone", status: "Aborted" });
    else if (moment.afterGap && !before?.isUnknown)
      this.#addEvent({ ...at, text: "some steps were dropped here", status: "Skipped" });
    if (moment.isUnknown || moment.isGone) this.#endVariables(moment.time);
    else if (moment.variables !== before?.variables || before.isGone) this.#addVariables(moment);
  }

  /** @param {Moment} moment */
  #addVariables(moment) {
    for (const { name, value } of moment.variables) {
      const { spans } = this.#lane("variable", name, 2e9);
      const last = spans.at(-1);
      if (last?.text === value && last.to === Infinity) continue;
      if (last) last.to = Math.min(last.to, moment.time);
      spans.push({ from: moment.time, to: Infinity, text: value });
    }
  }

  /** @param {number} time */
  #endVariables(time) {
    for (const { kind, spans } of this.#lanes.values()) {
      const last = spans.at(-1);
      if (kind === "variable" && last) last.to = Math.min(last.to, time);
    }
  }

  /** @param {number} time */
  forgetBefore(time) {
    for (const lane of this.#lanes.values()) lane.spans = lane.spans.filter((span) => span.to >= time);
  }

  /** @param {Span} span */
  #addEvent(span) {
    this.#lane("events", "events", 1e9).spans.push(span);
  }

  /** @param {Moment} moment */
  #addRunning({ running, steps, time }) {
    const parents = new Set(running.map((entry) => entry.slot ?? this.#trees.node(entry.node)?.parent?.key));
    const tips = running.filter((entry) => !parents.has(entry.node));
    for (const [key, span] of this.#open) {
      const end = steps.find((step) => step.kind === "end" && step.node === key);
      if (end || !tips.some((tip) => tip.node === key)) {
        Object.assign(span, { to: time, status: end?.status });
        this.#open.delete(key);
      }
    }
    for (const tip of tips) {
      const node = this.#trees.node(tip.node);
      if (!node || this.#open.has(node.key)) continue;
      const heads = pathTo(node).filter(isBranchHead).map(namedNodeOf);
      const named = heads.filter((head) => head.view.label || head === heads.at(-1));
      const title = named.map(titleOf).join(" › ") || node.tree.name || titleOf(pathTo(node)[0]);
      const span = { from: time, to: Infinity, text: titleOf(node), node: node.key };
      const twin = heads.at(-1)?.view.label ? "" : ` ${heads.at(-1)?.key}`;
      this.#lane("branch", title, heads.at(-1)?.index ?? 0, twin).spans.push(span);
      this.#open.set(node.key, span);
    }
  }

  /**
   * @param {Lane["kind"]} kind
   * @param {string} title
   * @param {number} order
   * @param {string} [twin] tells lanes of one title apart
   */
  #lane(kind, title, order, twin = "") {
    const key = `${kind} ${title}${twin}`;
    const lane = this.#lanes.get(key) ?? { kind, title, order, spans: [] };
    this.#lanes.set(key, lane);
    return lane;
  }
}

/**
 * Returns the first node with a label in the stack that a node begins, or else that node.
 * @param {TreeNode} head
 */
function namedNodeOf(head) {
  let node = head;
  while (!node.view.label && node.children.length === 1) node = node.children[0];
  return node.view.label ? node : head;
}

/**
 * A branch begins under a node that chooses between its children or runs them side by side.
 * @param {TreeNode} node
 */
function isBranchHead({ parent }) {
  return parent !== undefined && parent.children.length > 1 && choosesBranches.test(parent.view.name);
}
