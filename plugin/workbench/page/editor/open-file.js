// One file in the editor: its text as nodes, its selection and its history.

import { History } from "./history.js";

/**
 * @import { TreeNode } from "../nodes.js"
 * @import { Change, Element, OpenedFile, Outline } from "./protocol.js"
 * @typedef {Omit<TreeNode, "parent" | "children"> & {element: Element, parent: EditNode | undefined, children: EditNode[]}} EditNode
 */

const conditions = ["if", "when", "score", "code", "_failureIf", "_successIf", "_skipIf", "_while"];

export class OpenFile {
  history = new History();
  text = "";
  /** Why its XML cannot be read, if so. */
  broken = "";
  /** @type {EditNode[]} by element. The top of each tree has no parent. */
  nodes = [];
  /** The selected element. Its tree is the one that is shown. */
  selected = -1;
  /** Goes up when a field that is being typed in must give way to the text. */
  revision = 0;
  /** @type {Map<string, Change>} what has been typed and is not in the text yet, by fieldKey */
  typed = new Map();

  /**
   * @param {string} name
   * @param {OpenedFile} opened
   */
  constructor(name, opened) {
    this.name = name;
    this.readOnly = opened.readOnly ?? "";
    /** The version that the text has been made from, and the one that is on disk. */
    this.version = this.versionOnDisk = opened.version;
    /** @type {string | undefined} the text of this.version, if it is known */
    this.savedText = opened.text;
    this.show(opened, -1);
  }

  get isUnsaved() {
    return this.text !== this.savedText;
  }

  get trees() {
    return this.atTop("BehaviorTree");
  }

  /** @returns {EditNode | undefined} */
  get node() {
    return this.nodes[this.selected];
  }

  /** The tree that is shown. */
  get tree() {
    let top = this.node;
    while (top?.parent) top = top.parent;
    return top && isTree(top) ? top : undefined;
  }

  /** @param {string} [name] of the root's children to return, or else all */
  atTop(name) {
    return this.nodes.filter(({ element }) => element.parent === 0 && (!name || element.name === name));
  }

  /**
   * @param {Outline} outline
   * @param {number} selected
   */
  show({ text, elements, broken = "" }, selected) {
    const shownBefore = idOf(this.tree);
    Object.assign(this, { text, broken, selected, nodes: linkElements(this.name, elements) });
    if (this.tree) return;
    const main = shownBefore || attributeOf(this.nodes[0], "main_tree_to_execute");
    this.selected = (this.trees.find((tree) => idOf(tree) === main) ?? this.trees[0])?.index ?? 0;
  }

  /**
   * Returns the XML of a node, with its comments and the indentation of its first line.
   * @param {EditNode} node
   */
  xmlOf({ element: { line, column, endLine, endColumn, before = "", after = "" } }) {
    const lines = linesOf(this.text)
      .slice(line - 1, endLine)
      .map((text) => [...text]);
    lines[lines.length - 1].length = endColumn - 1;
    lines[0] = [lines[0].join("").match(/^\s*/)?.[0] ?? "", before, ...lines[0].slice(column - 1)];
    return lines.map((characters) => characters.join("")).join("\n") + after;
  }

  /**
   * Returns the name of the file that an include leads to.
   * @param {EditNode} include
   */
  includedBy(include) {
    const encoded = (/** @type {string} */ path) => path.split("/").map(encodeURIComponent).join("/");
    const path = attributeOf(include, "path").trim().replaceAll("\\", "/").replace(/^\/+/, "/");
    return decodeURIComponent(new URL(encoded(path), `file:///${encoded(this.name)}`).pathname.slice(1));
  }
}

/** @type {(element: number, attribute: string) => string} the key of a field in typed, and in the history */
export const fieldKey = (element, attribute) => `${element} ${attribute}`;

/** @param {string} text */
export const linesOf = (text) => text.replace(/^\uFEFF+/, "").split(/\r\n|\r|\n/);

/** @param {EditNode} node */
export const isTree = ({ element }) => element.parent === 0 && element.name === "BehaviorTree";

/** @type {(node: EditNode | undefined, name: string) => string} */
export const attributeOf = (node, name) => node?.element.attributes?.find((a) => a.name === name)?.value ?? "";

/** @param {EditNode | undefined} node */
export const idOf = (node) => attributeOf(node, "ID").trim();

/**
 * @param {string} file
 * @param {Element[]} elements
 */
function linkElements(file, elements) {
  /** @type {EditNode[]} */
  const nodes = [];
  elements.forEach((element, index) => {
    const parent = element.parent > 0 ? nodes[element.parent] : undefined;
    const { name, attributes = [], line } = element;
    const labelName =
      ["BehaviorTree", "SubTree"].includes(name) && !attributes.some((a) => a.name === "name") ? "ID" : "name";
    const label = attributes.find((a) => a.name === labelName)?.value;
    const params = attributes
      .filter((a) => a.name !== labelName && a.name !== "_id" && a.value)
      .map((a) => ({ ...a, isCondition: conditions.includes(a.name) }))
      .sort((a, b) => Number(b.isCondition) - Number(a.isCondition));
    const view = { parent: element.parent, name, label, params: params.length ? params : undefined, file, line };
    const tree = parent?.tree ?? { id: "edit", name: `${file} ${label}`, nodes: [] };
    nodes.push({ key: `edit:${index}`, index, element, view, tree, parent, children: [] });
    parent?.children.push(nodes[index]);
  });
  return nodes;
}
