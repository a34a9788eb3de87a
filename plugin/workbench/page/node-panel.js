// The panel of the selected node: its source, why it stands as it does, its breakpoints and its agents.

import { agentName } from "./agents.js";
import { noteElement } from "./card.js";
import { button, el } from "./dom.js";
import { cost, count, plural, span } from "./format.js";
import { agentLink, aside, hint, liveSection, row, section } from "./links.js";
import { titleOf } from "./nodes.js";
import { nodeOutcomes } from "./outcomes.js";

/**
 * @import { Scene } from "./diagram.js"
 * @import { TreeNode } from "./nodes.js"
 * @import { BreakKind } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

/**
 * @param {Session} session
 * @param {Scene} scene
 * @param {TreeNode} node
 * @param {(view: TreeNode["view"]) => void} edit
 */
export function nodePanel(session, scene, node, edit) {
  const hasFolder = session.isLive && session.connection.greeting?.folder;
  const { view } = node;
  const { notes = [] } = scene.lookOf(node);
  return [
    el(
      "div",
      { class: "heading" },
      el("h2", {}, titleOf(node)),
      aside(view.label && view.name),
      hasFolder &&
        (view.column
          ? button("Edit", () => edit(view), { class: "small" })
          : el("span", { class: "badge" }, "in Go: not editable")),
      button("✕", () => session.select(""), { class: "plain", "aria-label": "Deselect the node" }),
    ),
    view.file && el("p", { class: "source" }, `${view.file}:${view.line}`),
    el(
      "div",
      { class: "params-list" },
      view.params?.map(({ name, value }) => el("div", {}, name && aside(`${name} `), el("code", {}, value))),
    ),
    el("div", { class: "why" }, notes.map(noteElement)),
    session.canControl && breakpoints(session, node),
    nodeOutcomes(session, node),
    !session.isTry && agents(session, node),
  ];
}

/**
 * @param {Session} session
 * @param {TreeNode} node
 */
function breakpoints(session, node) {
  /** @type {[BreakKind, string][]} */
  const kinds = [
    ["start", "starts"],
    ["end", "ends"],
    ["abort", "is aborted"],
  ];
  const rows = [...new Set(session.isTry ? [0] : [session.agent, 0])].map((agent) => {
    const who = agent ? agentName(agent) : "any agent";
    const toggles = kinds.map(([on, words]) => {
      const point = { node: node.key, on, agent };
      return button(words, () => session.breakpoints.toggle(point), {
        class: "small toggle",
        "aria-pressed": session.breakpoints.has(point),
        "aria-label": `Break when it ${words} for ${who}`,
      });
    });
    return row(!session.isTry && el("span", { class: "grow" }, `for ${who}`), toggles);
  });
  return section("Break when it", rows);
}

/**
 * @param {Session} session
 * @param {TreeNode} node
 */
function agents(session, node) {
  const crowd = session.crowdOf(node.tree.id);
  if (!crowd) return undefined;
  const total = crowd.counts[node.index];
  const listed = (session.listed?.node === node.key && session.listed.agents) || [];
  const spent = crowd.costs?.[node.index];
  const items = listed.map(({ agent = 0, since = 0 }) =>
    row(agentLink(session, agent, node.key), aside(span(crowd.time - since))),
  );
  return liveSection(
    "Agents here",
    hint(
      `${count(total)} of ${plural(crowd.agents, "agent")}${total > 1 ? ", the longest here first" : ""}` +
        (spent ? `. It takes ${cost(spent)} a frame.` : ""),
    ),
    el("div", { class: "agents" }, items),
    !total &&
      row(
        "Others:",
        el(
          "span",
          { class: "wrap" },
          crowd.some.map((agent) => agentLink(session, agent, node.key)),
        ),
      ),
  );
}
