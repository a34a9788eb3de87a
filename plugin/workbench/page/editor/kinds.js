// The families of nodes, which the cards and the palette tell apart, and which nodes games use most.

/**
 * @import { Family } from "../card.js"
 * @import { NodeInfo } from "./protocol.js"
 */

/** The built-in nodes that the palette begins with. */
export const mostUsed = ["Sequence", "Fallback", "Priority", "Case", "Script", "Sleep", "Cooldown", "Timeout"];

/** The built-in nodes that come first in their groups. The rest follow by name. */
const oftenUsed = [
  ...["StateMachine", "Utility", "RandomFallback", "Parallel", "ReactiveSequence", "ReactiveFallback"],
  ...["State", "Scored", "Weighted", "Inverter", "Chance", "Repeat", "ForceSuccess", "RunOnce", "Service", "Claim"],
  ...["ScriptCondition", "WaitForEvent", "WaitUntil", "RandomSleep", "SendEvent", "Log"],
];

const byUse = [...mostUsed, ...oftenUsed];

/** @param {NodeInfo} kind Returns a lower number for a kind that is used more. */
export const rankByUse = ({ name, isBuiltIn }) =>
  isBuiltIn && byUse.includes(name) ? byUse.indexOf(name) : byUse.length;

/** @type {Record<string, Family | undefined>} */
const families = {
  Control: "control",
  Decorator: "decorator",
  Condition: "condition",
  Action: "action",
  SubTree: "subtree",
};

/** @type {(kind: NodeInfo | undefined) => Family | undefined} */
export const familyOf = (kind) => (kind?.parent ? "branch" : families[kind?.kind ?? ""]);
