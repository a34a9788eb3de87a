// The side panel of the crowd: the system's figures, who may be stuck, costs, errors and breakpoints.

import { button, el } from "./dom.js";
import { bytes, clock, cost, count, plural, span } from "./format.js";
import { agentLink, aside, hint, liveSection, nodeLink, row, section } from "./links.js";
import { placeOf, sourceOf, treeName } from "./nodes.js";
import { failingRoots, mostFailures } from "./outcomes.js";

/**
 * @import { Breakpoint, ErrorGroup, Status } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

const listLength = 8;

/** @param {Session} session */
export function crowdPanel(session) {
  const { status, errors } = session;
  if (!status) return [hint("The crowd needs a running game.")];
  return [
    figures(session, status),
    errors.length > 0 && liveSection("Errors", ...errors.map((group) => errorGroup(session, group))),
    trees(session),
    failingRoots(session),
    { agents: longest, age: longest, failures: mostFailures, cost: costliest }[session.heat](session),
    breakpointList(session),
  ];
}

/**
 * @param {Session} session
 * @param {Status} status
 */
function figures({ statuses }, status) {
  const timed = statuses.filter(({ meanFrame }) => meanFrame > 0);
  const highest = Math.max(...timed.map(({ meanFrame }) => meanFrame));
  const last = timed.at(-1);
  /** @type {(name: string, value: string, more: string, picture?: HTMLElement) => HTMLElement} */
  const tile = (name, value, more, picture) =>
    el("div", {}, el("h3", {}, name), el("b", {}, value), picture, aside(more));
  const bars = timed.slice(-40).map(({ meanFrame }) => el("i", { style: `height:${(100 * meanFrame) / highest}%` }));
  const putOff = status.putOff ? `, ${count(status.putOff)} put off` : "";
  const heap = el("meter", { value: status.heapUsed, max: status.heapTotal, "aria-label": "Heap in use" });
  return el(
    "div",
    { class: "tiles" },
    tile("Agents", count(status.agents), `${count(status.ticked)} ticked${putOff}`),
    tile(
      "Frame",
      last ? cost(last.meanFrame) : "–",
      last ? `at most ${cost(last.longestFrame)}` : "",
      el("div", { class: "bars" }, bars),
    ),
    tile("Heap", bytes(status.heapUsed), `peak ≤ ${bytes(status.heapPeak)} of ${bytes(status.heapTotal)}`, heap),
  );
}

/** @param {Session} session */
function trees(session) {
  const named = (session.crowd ?? []).map(({ tree, agents }) => ({
    tree,
    agents,
    name: treeName(session.trees.tree(tree)),
  }));
  named.sort((a, b) => a.name.localeCompare(b.name) || a.tree.localeCompare(b.tree));
  const rows = named.map(({ tree, agents, name }) => {
    const choose = () => {
      session.crowdTree = tree;
      session.select("");
    };
    const hasNamesake = named.some((other) => other.name === name && other.tree !== tree);
    const source = hasNamesake && ` at ${sourceOf(session.trees.nodesOf(tree)[0].view)}`;
    const attributes = { class: "row choice", "aria-pressed": tree === session.crowdTree };
    return button([el("span", {}, name, source), aside(plural(agents, "agent"))], choose, attributes);
  });
  return section("Trees", session.crowd ? el("div", { class: "list" }, rows) : hint("Counting the agents…"));
}

/**
 * Returns each node of each tree with its crowd.
 * @param {Session} session
 */
function allNodes({ crowd = [], trees }) {
  return crowd.flatMap((of) => trees.nodesOf(of.tree).map((node) => ({ node, of })));
}

/** @param {Session} session */
function longest(session) {
  const rows = allNodes(session)
    .map(({ node, of }) => ({ node, time: of.time, agent: 0, since: 0, ...of.staying[node.index] }))
    .filter(({ agent }) => agent)
    .sort((a, b) => a.since - b.since)
    .slice(0, listLength)
    .map(({ node, time, agent, since }) =>
      row(
        agentLink(session, agent, node.key),
        nodeLink(session, node.key),
        aside(session.crowd?.length === 1 ? "" : `${treeName(node.tree)} · `, span(time - since)),
      ),
    );
  return liveSection("Longest in one node", rows.length ? rows : hint("No node is running."));
}

/** @param {Session} session */
function costliest(session) {
  const rows = allNodes(session)
    .map(({ node, of }) => ({ node, seconds: of.costs?.[node.index] ?? 0 }))
    .filter(({ seconds }) => seconds > 0)
    .sort((a, b) => b.seconds - a.seconds)
    .slice(0, listLength)
    .map(({ node, seconds }) => row(nodeLink(session, node.key), aside(`${treeName(node.tree)} · ${cost(seconds)}`)));
  return liveSection("Cost in a frame", rows, hint("One frame in 17 is timed, and is several times slower for it."));
}

/**
 * @param {Session} session
 * @param {ErrorGroup} group
 */
function errorGroup(session, { count: times, time, message, isMixed, agent, path, node, stack }) {
  return el(
    "div",
    { class: "error-group" },
    el(
      "p",
      {},
      el("b", { class: "Fault" }, `${count(times)}× `),
      isMixed && aside("with various numbers, last: "),
      message,
    ),
    row(
      agent !== undefined && agentLink(session, agent, node),
      node ? nodeLink(session, node) : el("span", { title: path }, path),
      aside(`last at ${clock(time)}`),
    ),
    stack && el("details", {}, el("summary", {}, "Stack"), el("pre", {}, stack)),
  );
}

/** @param {Session} session */
export function breakpointList(session) {
  const rows = session.breakpoints.all.flatMap((point) => [
    row(
      nodeLink(session, point.node),
      session.isTry
        ? aside(`on ${point.on}`)
        : aside(`on ${point.on}, `, point.agent ? agentLink(session, point.agent) : "any agent"),
      button("✕", () => session.breakpoints.toggle(point), {
        class: "plain",
        "aria-label": `Remove the breakpoint on ${placeOf(session.trees.node(point.node))}`,
      }),
    ),
    whyIdle(session, point),
  ]);
  return rows.length > 0 && section("Breakpoints", rows);
}

/**
 * Says why a breakpoint cannot be hit for now, if that is so.
 * @param {Session} session
 * @param {Breakpoint} point
 */
function whyIdle(session, { node, agent }) {
  if (agent && session.recordings.get(agent)?.isGone !== false) return hint("That agent is gone.");
  const tree = session.trees.node(node)?.tree.id;
  if (session.isTry) return tree !== session.tree && hint("The tree no longer has this node.");
  return session.crowd && !session.crowdOf(tree) && hint("No agent has this node now.");
}
