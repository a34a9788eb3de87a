// Where a node goes when it is added, pasted or dropped, so that the result is most likely what was meant.
// Whether that loads is for the loader to say.
//
// A holder is a node that the children of some parents must stand in: a Case, a State or a Scored. A stack is
// a node with the holder and the decorators above it, which the diagram draws as one pile of cards.

import { isTree } from "./open-file.js";

/**
 * @import { EditNode } from "./open-file.js"
 * @import { Change, NewNode } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 * @typedef {{parent: EditNode, index: number}} Place
 */

/** @param {EditNode} node */
export const childrenOn = (node) => node.children.filter((child) => !child.element.isOff);

/** @param {EditNode} node */
export const indexOf = (node) => node.parent?.children.indexOf(node) ?? 0;

/** @type {(workspace: Workspace, node: EditNode) => boolean} whether it needs one kind of parent, as a Case does */
export const isHolder = ({ checker }, node) => Boolean(checker.kindOf(node.element.name)?.parent);

/**
 * Returns how many children a node can have.
 * @param {Workspace} workspace
 * @param {EditNode} node
 */
function capacityOf(workspace, node) {
  if (node.element.isOff) return 0;
  if (isTree(node)) return 1;
  const most = workspace.checker.kindOf(node.element.name)?.maxChildren ?? (node.children.length ? -1 : 0);
  return most < 0 ? Infinity : most;
}

/** @type {(workspace: Workspace, node: EditNode) => boolean} */
export const hasRoom = (workspace, node) => childrenOn(node).length < capacityOf(workspace, node);

/**
 * Returns the outermost decorator that a node stands under, or else the node.
 * @param {Workspace} workspace
 * @param {EditNode} node
 */
export function stackTopOf(workspace, node) {
  let top = node;
  while (top.parent?.parent && top.parent.children.length === 1 && capacityOf(workspace, top.parent) === 1)
    top = top.parent;
  return top;
}

/**
 * Returns the kind of holder that the children of a parent must stand in, if there is one.
 * @param {Workspace} workspace
 * @param {EditNode} parent
 */
function holderKindOf(workspace, { element }) {
  return element.name === "RandomFallback"
    ? undefined
    : workspace.checker.report.nodes.find((kind) => kind.parent === element.name);
}

/**
 * Returns the end of a parent's children, but before the last of a Priority if that stands for "otherwise".
 * @param {EditNode} parent
 * @returns {Place}
 */
export function endOf(parent) {
  const last = childrenOn(parent).at(-1);
  const isOtherwise = parent.element.name === "Priority" && last && last.element.name !== "Case";
  return { parent, index: isOtherwise ? indexOf(last) : parent.children.length };
}

/**
 * Returns the place for a new node of some name beside the selected one, or undefined if there is none.
 * @param {Workspace} workspace
 * @param {EditNode} selected
 * @param {string} name
 * @returns {Place | undefined}
 */
function placeNear(workspace, selected, name) {
  const home = workspace.checker.kindOf(name)?.parent;
  for (let node = selected; home && node.parent; node = node.parent) {
    if (node === selected && node.element.name === home) return endOf(node);
    if (node.parent.element.name === home)
      return { parent: node.parent, index: Math.min(indexOf(node) + 1, endOf(node.parent).index) };
  }
  if (hasRoom(workspace, selected)) return endOf(selected);
  const top = stackTopOf(workspace, selected);
  const wouldLackAHolder = top.parent && holderKindOf(workspace, top.parent) && !isHolder(workspace, selected);
  return top.parent && hasRoom(workspace, top.parent) && !wouldLackAHolder
    ? { parent: top.parent, index: indexOf(top) + 1 }
    : undefined;
}

/**
 * Returns the changes that put a new node, or some XML, near the selected one. Where that has no room
 * beside it, the two go into a new Sequence.
 * @param {Workspace} workspace
 * @param {EditNode} selected
 * @param {NewNode | string} what
 * @returns {Change[]}
 */
export function adding(workspace, selected, what) {
  const name = typeof what === "string" ? (what.match(/(?<!<!--[^>]*)<([\w.:-]+)/)?.[1] ?? "") : what.name;
  const place = placeNear(workspace, selected, name);
  if (place) return putting(workspace, place, what);
  if (isTree(selected)) return adding(workspace, childrenOn(selected)[0], what);
  return joining(selected, what, 1);
}

/**
 * Returns the changes that put a node into a new Sequence, along with a new node, some XML or a node that moves.
 * @param {EditNode} node
 * @param {NewNode | string | EditNode} what
 * @param {number} index 0 puts that first, and 1 second
 * @returns {Change[]}
 */
export function joining({ index: parent }, what, index) {
  /** @type {Change} */
  const wrap = { do: "wrap", element: parent, node: { name: "Sequence" } };
  if (typeof what === "string") return [wrap, { do: "paste", parent, index, value: what }];
  if (!("element" in what)) return [wrap, { do: "insert", parent, index, node: what }];
  const element = what.index + Number(what.index > parent); // the Sequence shifts later elements
  return [wrap, { do: "move", element, parent, index }];
}

/**
 * A new node gets the Case, State or Scored that its parent asks for.
 * @param {Workspace} workspace
 * @param {Place} place
 * @param {NewNode | string} what
 * @returns {Change[]}
 */
export function putting(workspace, { parent, index }, what) {
  if (typeof what === "string") return [{ do: "paste", parent: parent.index, index, value: what }];
  const holder = holderNeededAt(workspace, { parent, index });
  const node = holder && holder !== what.name ? { name: holder, children: [what] } : what;
  return [{ do: "insert", parent: parent.index, index, node }];
}

/**
 * The last child of a Priority needs none.
 * @param {Workspace} workspace
 * @param {Place} place
 */
function holderNeededAt(workspace, { parent, index }) {
  const holder = holderKindOf(workspace, parent)?.name;
  const isOtherwise =
    holder === "Case" && index > 0 && index === parent.children.length && endOf(parent).index === index;
  return isOtherwise ? undefined : holder;
}

/**
 * Like moving, but where the node needs a holder it takes its own along, or gets a new one.
 * @param {Workspace} workspace
 * @param {EditNode} node
 * @param {Place} place
 * @returns {Change[]}
 */
export function movingInto(workspace, node, place) {
  const top = stackTopOf(workspace, node);
  if (top.element.name === holderKindOf(workspace, place.parent)?.name) return moving(top, place);
  const staysBehind = node.parent === place.parent && place.index >= indexOf(node); // as the last of a Priority may
  const name =
    staysBehind || isHolder(workspace, node) || node.element.isOff ? undefined : holderNeededAt(workspace, place);
  if (!name) return moving(node, place);
  const parent = place.parent.index + Number(place.parent.index > node.index); // the holder shifts later elements
  return [
    { do: "wrap", element: node.index, node: { name } },
    { do: "move", element: node.index, parent, index: place.index },
  ];
}

/** @type {(node: EditNode, place: Place) => Change[]} */
export const moving = (node, { parent, index }) => [{ do: "move", element: node.index, parent: parent.index, index }];
