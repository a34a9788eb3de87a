// How the runs of nodes have ended, over a crowd: in the diagram and in the panels.

import { el } from "./dom.js";
import { clock, count, glyphs, percent, plural, roughCount } from "./format.js";
import { agentLink, aside, hint, liveSection, nodeLink, row, section } from "./links.js";
import { treeName } from "./nodes.js";

/**
 * @import { Look } from "./card.js"
 * @import { TreeNode } from "./nodes.js"
 * @import { TreeCrowd } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

const listLength = 8;

/**
 * Marks the likeliest cause of a root that keeps failing.
 * @param {TreeCrowd} crowd
 * @param {number} index
 * @returns {Look}
 */
export function causeLook({ causes }, index) {
  if (causes?.[0].node !== index) return {};
  return { status: "Failure", isCause: true, notes: [{ tone: "Failure", text: "fails the root" }] };
}

/**
 * A parent only passes failures on, and a false test is usually normal. So those stay pale.
 * @param {TreeNode} node
 */
const isAction = ({ children, view }) => !children.length && !view.isTest;

/**
 * Returns how each node of a tree looks when it is shaded by failures.
 * @param {TreeNode[]} nodes
 * @param {TreeCrowd} crowd
 * @returns {(node: TreeNode) => Look}
 */
export function failureLooks(nodes, crowd) {
  const isCompared = (/** @type {TreeNode} */ node) => isAction(node) || crowd.causes?.[0].node === node.index;
  const most = nodes
    .filter(isCompared)
    .reduce((high, { index }) => Math.max(high, crowd.outcomes[index].failures ?? 0), 0);
  return (node) => {
    const { starts, failures } = crowd.outcomes[node.index];
    if (!starts) return { isOff: true, figure: "never ran" };
    if (!failures) return {};
    const heat = isCompared(node) ? 0.2 + 0.8 * Math.sqrt(failures / most) : 0.1;
    return { ...causeLook(crowd, node.index), figure: `${glyphs.Failure} ${roughCount(failures)}`, heat };
  };
}

/**
 * @param {Session} session
 * @param {string} key of a node
 * @param {number | undefined} agent for which it has lately failed
 * @param {string} figure
 */
function failureRow(session, key, agent, figure) {
  return row(agent !== undefined && agentLink(session, agent, key), nodeLink(session, key), aside(figure));
}

/**
 * The trees whose agents stand about because the root keeps failing, and where that begins.
 * @param {Session} session
 */
export function failingRoots(session) {
  const groups = (session.crowd ?? []).map((crowd) => {
    const { tree, agents, counts, causes } = crowd;
    const idle = `${count(agents - counts[0])} of ${plural(agents, "agent")}`;
    const name = el("b", { class: "Failure" }, `${treeName(session.trees.tree(tree))}: `);
    return (
      causes &&
      el(
        "div",
        { class: "failing", "data-key": tree },
        el("p", {}, name, `nothing runs for ${idle}. The root's failures begin here, the likeliest cause first:`),
        causes.map(({ node, share, agent }) =>
          failureRow(session, `${tree}:${node}`, agent, `${percent(share)} of them`),
        ),
      )
    );
  });
  return groups.some(Boolean) && liveSection("Failing at the root", groups);
}

/** @param {Session} session */
export function mostFailures(session) {
  const crowd = session.crowdOf(session.tree);
  if (!crowd) return undefined;
  const nodes = session.trees.nodesOf(crowd.tree);
  const rows = nodes
    .filter(isAction)
    .map(({ key, index }) => ({ key, starts: 0, failures: 0, ...crowd.outcomes[index] }))
    .filter(({ failures }) => failures > 0)
    .sort((a, b) => b.failures - a.failures)
    .slice(0, listLength)
    .map(({ key, starts, failures, failed }) =>
      failureRow(session, key, failed, `${roughCount(failures)} · ${percent(failures / starts)} of its runs`),
    );
  const unrun = crowd.outcomes.filter(({ starts }) => !starts).length;
  return liveSection(
    "Actions that fail most",
    rows.length ? rows : hint("None has failed."),
    hint(
      `Counted since ${clock(crowd.countedSince)}. In that time, ${count(unrun)} of ${plural(nodes.length, "node")} never ran.`,
    ),
  );
}

/**
 * @param {Session} session
 * @param {TreeNode} node
 */
export function nodeOutcomes(session, node) {
  const crowd = session.crowdOf(node.tree.id);
  if (!crowd) return undefined;
  const { starts = 0, successes = 0, failures = 0, aborts = 0, failed } = crowd.outcomes[node.index];
  const since = clock(crowd.countedSince);
  if (!starts) return section("Outcomes", hint(`It has not run since counting began, at ${since}.`));
  const tiles = Object.entries({ Starts: starts, Successes: successes, Failures: failures, Aborts: aborts }).map(
    ([name, n]) => el("div", { title: count(n) }, aside(name), el("b", {}, roughCount(n))),
  );
  const hasOthers = !session.isTry;
  return section(
    "Outcomes",
    el("div", { class: "tiles outcomes" }, tiles),
    hasOthers && hint(`Of all agents, since counting began at ${since}.`),
    hasOthers &&
      failed !== undefined &&
      el("div", { class: "row live" }, "It has lately failed for", agentLink(session, failed, node.key)),
  );
}
