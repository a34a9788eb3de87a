// How a session's nodes look, in the diagram and in the panels.

import { agentName } from "./agents.js";
import { cost, count, glyphs, readsText, span } from "./format.js";
import { placeOf } from "./nodes.js";
import { causeLook, failureLooks } from "./outcomes.js";

/**
 * @import { Look, Note } from "./card.js"
 * @import { Scene } from "./diagram.js"
 * @import { Answer, NodeStates } from "./node-states.js"
 * @import { TreeNode, Trees } from "./nodes.js"
 * @import { RunningNode, Step, TreeCrowd } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

/** @param {Session} session */
export function sceneOf(session) {
  const { trees, recording, moment, cursor } = session;
  const states = moment && recording?.statesAt(moment, cursor?.step);
  const running = new Map(moment?.running.map((entry) => [entry.node, entry]));
  const currentStep = cursor?.step === undefined ? undefined : moment?.steps[cursor.step]?.node;
  const otherLook = session.agent ? () => ({ isOff: true }) : heatMap(session);
  /** @type {Scene & {states?: NodeStates}} */
  const scene = {
    root: trees.nodesOf(session.tree)[0],
    grafts: new Map([...(recording?.grafts ?? [])].flatMap(([slot, id]) => graftOf(slot, trees.nodesOf(id)[0]))),
    showsAnswers: session.agent !== 0,
    runsBeside: ({ id }) => id !== session.tree && Boolean(session.crowdOf(id) && session.crowdOf(session.tree)),
    selected: session.node,
    states,
    lookOf: (node) => ({
      ...(states ? agentLook(session, states, node, running.get(node.key)) : otherLook(node)),
      hasBreakpoint: session.breakpoints.all.some((point) => point.node === node.key),
      isCurrentStep: node.key === currentStep,
    }),
    isRunning: (node) => states?.get(node).status === "Running",
    select: (key) => session.select(key),
    empty: whyEmpty(session),
  };
  return scene;
}

/** @type {(slot: string, root: TreeNode | undefined) => [string, TreeNode][]} */
const graftOf = (slot, root) => (root ? [[slot, root]] : []);

/** @param {Session} session */
function whyEmpty({ moment, agent, crowd, isLive, connection }) {
  if (moment) return moment.isGone ? `Agent ${agentName(agent)} is gone.` : `Agent ${agentName(agent)} has no tree.`;
  if (!isLive) return "No game is connected. Open a recording, or drop one here.";
  if (!connection.greeting?.system) return "No system is attached. Open a recording, or drop one here.";
  return agent || !crowd ? "Waiting for the game…" : "No agent has a tree yet.";
}

/**
 * @param {Session} session
 * @param {NodeStates} states
 * @param {TreeNode} node
 * @param {RunningNode | undefined} entry
 * @returns {Look}
 */
function agentLook({ cursor, now, trees }, states, node, entry) {
  const { status, time, order, end, fault, reads } = states.get(node);
  const shownTime = cursor?.time ?? now;
  const age = time === undefined ? undefined : span(shownTime - time);
  const answers = states.answersOf(node);
  const notes = answers.map(answerNote);
  const isOutdated = status !== "Running" && (node.view.name === "State" || states.isOutdated(node, order));
  const own = answers.find((answer) => answer.name === "");
  // A test shows how it has answered, and not how its branch once ended.
  if (own?.value === "false" && isOutdated) return { status: "Failure", notes };
  if (node.view.isTest && !answers.length)
    notes.push({ tone: "Idle", text: "not asked", more: states.isOutdated(node) ? undefined : "while watched" });
  if (fault !== undefined) {
    notes.unshift({ tone: "Fault", text: fault });
  } else if (status === "Aborted") {
    notes[node.children.length ? "push" : "unshift"]({
      tone: "Aborted",
      text: end?.by ? `aborted ${abortCause(trees, end)}` : "aborted from outside",
    });
  } else if (status === "Running" && entry?.detail && entry.since === time) {
    notes.unshift({ tone: "Running", text: detailText(entry, shownTime) });
  } else if (status === "Failure" && reads && !answers.length) {
    notes.push({ tone: "Failure", text: "failed", more: readsText(reads) });
  }
  if (status === "Running") return { status, notes, figure: age };
  if (fault !== undefined) return { status: "Fault", notes, figure: `${age} ago` };
  if (own?.value === "false" && status !== "Aborted") return { status: "Failure", notes };
  if (!status || (node.view.isTest && status !== "Aborted" && (!answers.length || (own && own.order > (order ?? 0))))) {
    return { status: "Idle", notes };
  }
  return { status, notes, isOutdated, figure: own ? undefined : `${age} ago` };
}

/**
 * @param {Trees} trees
 * @param {Step} step an abort by a node
 */
export const abortCause = (trees, { by, name }) => (name ? `by the event ${name}` : `by ${placeOf(trees.node(by))}`);

/**
 * @param {Pick<Answer, "name" | "value" | "reads">} answer
 * @returns {Note}
 */
export function answerNote({ name, value, reads }) {
  const tone = value === "true" ? "Success" : value === "false" ? "Failure" : "Running";
  const text = tone === "Running" ? `scores ${value}` : `${glyphs[tone]} ${value}`;
  return { tone, text: name ? `${name} ${text}` : text, more: readsText(reads) };
}

/**
 * @param {RunningNode} entry
 * @param {number} now
 */
export const detailText = ({ detail = "", until }, now) => (until ? `${detail} in ${span(until - now)}` : detail);

/**
 * Returns how each node looks in the crowd's view.
 * @param {Session} session
 * @returns {(node: TreeNode) => Look}
 */
function heatMap(session) {
  const crowd = session.crowdOf(session.tree);
  if (!crowd) return () => ({});
  if (session.heat === "failures") return failureLooks(session.trees.nodesOf(crowd.tree), crowd);
  const values = heatValues(session, crowd);
  const nodes = session.trees.nodesOf(crowd.tree);
  // A parent has all the agents of its children, so those would look cold beside it.
  const isCompared = (/** @type {number} */ i) => session.heat === "cost" || !nodes[i].children.length;
  const most = values.reduce((high, value, i) => (isCompared(i) ? Math.max(high, value) : high), 0);
  const write = { agents: count, age: span, cost }[session.heat];
  return ({ index }) => {
    const value = values[index];
    if (!value) return causeLook(crowd, index);
    return {
      ...causeLook(crowd, index),
      figure: write(value),
      heat: isCompared(index) ? 0.1 + 0.9 * Math.sqrt(value / most) : 0.1,
    };
  };
}

/**
 * @param {Session} session
 * @param {TreeCrowd} crowd
 */
function heatValues({ heat }, crowd) {
  if (heat === "agents") return crowd.counts;
  if (heat === "cost") return crowd.costs ?? [];
  return crowd.earliest.map(({ agent, since = 0 }) => (agent ? Math.max(crowd.time - since, 1e-6) : 0));
}
