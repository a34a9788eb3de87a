// One node of the diagram as an element.

import { el } from "./dom.js";
import { count, glyphs } from "./format.js";
import { paramsText, sourceOf, titleOf } from "./nodes.js";

/**
 * @import { Card } from "./layout.js"
 * @import { TreeNode } from "./nodes.js"
 * @typedef {keyof typeof glyphs} Tone
 * @typedef {{tone: Tone, text: string, more?: string}} Note
 * @typedef {"control" | "decorator" | "branch" | "condition" | "action" | "subtree"} Family A branch is a Case or the like.
 */

/**
 * @typedef {object} Look How a node stands just now.
 * @property {Family} [family] gives it a colour and a sign, where no status needs the colours
 * @property {Tone} [status]
 * @property {boolean} [isOutdated] whether the status is from before the present decision
 * @property {Note[]} [notes]
 * @property {string} [figure]
 * @property {number} [heat] from 0 to 1
 * @property {boolean} [isOff]
 * @property {boolean} [isCause] whether the failures of the root most likely begin here
 * @property {boolean} [hasBreakpoint]
 * @property {boolean} [isCurrentStep]
 */

const lineHeight = 16;
/** What fits into one line of a card. */
const lineOfText = /.{1,31}(?: |$)|.{31}/g;

/**
 * Conditions get up to three lines, and other parameters what is left of the last.
 * @param {TreeNode} node
 */
function paramLines({ view }) {
  const conditions = paramsText({ ...view, params: view.params?.filter((p) => p.isCondition) });
  return Math.min(conditions.match(lineOfText)?.length ?? 0, 3) || Number(view.params !== undefined);
}

/**
 * @param {TreeNode} node
 * @param {boolean} showsAnswers
 */
export function cardHeight(node, showsAnswers) {
  return 28 + lineHeight * linesOf(node, showsAnswers);
}

/**
 * Under its title, a leaf always has a line for notes.
 * @param {TreeNode} node
 * @param {boolean} showsAnswers
 */
function linesOf(node, showsAnswers) {
  const lines = paramLines(node) + Number(showsAnswers && node.view.isTest === true);
  return node.children.length ? lines : Math.max(lines, 1);
}

/** @type {(card: Card | undefined) => number} */
const levelOf = (card) => (card ? 1 + levelOf(card.parent) : 0);

/** @param {Note} note */
export function noteElement({ tone, text, more }) {
  return el("span", { class: "note" }, el("b", { class: tone }, text), more && ` ${more}`, " ");
}

/**
 * @param {Card} card
 * @param {Look} look
 * @param {{isSelected: boolean, isMatch: boolean, showsAnswers: boolean}} state
 */
export function cardElement(card, look, { isSelected, isMatch, showsAnswers }) {
  const { node } = card;
  const { view } = node;
  const { status, notes = [] } = look;
  const params = paramsText(view);
  const hasOwnLine = showsAnswers && view.isTest;
  const isOneLine = linesOf(node, showsAnswers) === 0;
  const isParent = card.hidden > 0 || card.children.length > 0;
  const classes = {
    card: true,
    [`is-${status}`]: status,
    outdated: look.isOutdated,
    stacked: card.isStacked,
    carries: card.children[0]?.isStacked,
    parent: isParent,
    match: isMatch,
    off: look.isOff,
    cause: look.isCause,
    hot: look.heat,
    current: look.isCurrentStep,
  };
  const words = notes.map((note) => `${note.text} ${note.more ?? ""}`);
  const title = [view.label ? `${view.name} "${view.label}"` : view.name, params, status, ...words, sourceOf(view)];
  const place = `left:${card.x}px;top:${card.y}px;width:${card.width}px;height:${card.height}px`;
  return el(
    "div",
    {
      id: `card-${node.key}`,
      class: Object.keys(classes)
        .filter((name) => classes[name])
        .join(" "),
      style: `${place};--heat-share:${(look.heat ?? 0).toFixed(2)};--lines:${paramLines(node)}`,
      role: "treeitem",
      "data-family": look.family,
      title: title.filter(Boolean).join("\n"),
      "aria-level": levelOf(card),
      "aria-selected": isSelected,
      "aria-expanded": isParent ? card.hidden === 0 : undefined,
    },
    el(
      "div",
      { class: "title" },
      status && el("span", { class: `glyph ${status}`, role: "img", "aria-label": status }, glyphs[status]),
      el("b", { class: look.family && "signed" }, titleOf(node)),
      view.label && el("span", { class: "kind" }, view.name),
      view.line !== undefined && el("span", { class: "line" }, `:${view.line}`),
      isOneLine && notes.map(noteElement),
      look.figure && el("span", { class: "figure" }, look.figure),
    ),
    (params || !(hasOwnLine || isOneLine)) &&
      el(
        "div",
        { class: paramLines(node) > 1 ? "params wraps" : "params" },
        !hasOwnLine && notes.map(noteElement),
        el("code", { class: view.params?.[0].isCondition && "condition" }, params),
      ),
    hasOwnLine && el("div", { class: "answers" }, notes.map(noteElement)),
    look.hasBreakpoint && el("span", { class: "breakpoint", role: "img", "aria-label": "has a breakpoint" }),
    isParent && el("span", { class: "fold", "aria-hidden": true }, card.hidden ? `+${count(card.hidden)}` : "−"),
  );
}
