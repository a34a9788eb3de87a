// What can be done to the selected node, for buttons and keys alike.

import { ask } from "./ask.js";
import { idFrom } from "./file-commands.js";
import { attributeOf, idOf } from "./open-file.js";
import { adding, childrenOn, endOf, hasRoom, indexOf, isHolder, moving, movingInto, stackTopOf } from "./placement.js";

/**
 * @import { EditNode, OpenFile } from "./open-file.js"
 * @import { Change, NewNode } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 */

export class Commands {
  #workspace;
  /** What was copied last. A button cannot read the system's clipboard. */
  #copied = "";
  /** @type {{file: string, element: number}[]} where subtrees and includes were stepped into from */
  #trail = [];

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.#workspace = workspace;
  }

  get canGoBack() {
    return this.#trail.length > 0;
  }

  get canPaste() {
    return this.#copied !== "";
  }

  /** @param {NewNode} node */
  add(node) {
    return this.#workspace.edit((selected) => adding(this.#workspace, selected, node));
  }

  /** @param {NewNode} node */
  wrap(node) {
    return this.#onNode((selected) => [{ do: "wrap", element: selected.index, node }]);
  }

  /**
   * Keeps the children, the name and the conditions, and the ports that both kinds have.
   * @param {NewNode} node
   */
  replace({ name, attributes = [] }) {
    const portsOf = (/** @type {string} */ kind) =>
      this.#workspace.checker.kindOf(kind)?.ports?.map((port) => port.name) ?? [];
    return this.#onNode(({ element: old, index: element }) => {
      const isKept = (/** @type {string} */ port) =>
        portsOf(name).includes(port) ||
        (old.name !== "SubTree" && !portsOf(old.name).includes(port)) ||
        /^name$|^_(?!_?autoremap)/.test(port);
      return [
        { do: "rename", element, name },
        ...(old.attributes ?? []).filter((a) => !isKept(a.name)).map((a) => unsetting(element, a.name)),
        ...attributes.map((a) => setting(element, a.name, a.value)),
      ];
    });
  }

  /** Selects a neighbour afterwards, so that the next Delete does not take the whole parent. */
  async remove() {
    const workspace = this.#workspace;
    let place = -1;
    const isDone = await workspace.edit((node) => {
      place = node.parent ? indexOf(node) : -1;
      return [{ do: "delete", element: node.index }];
    });
    const siblings = (isDone && place >= 0 && workspace.file?.node?.children) || [];
    if (siblings.length) workspace.select(siblings[Math.min(place, siblings.length - 1)].index);
  }

  unwrap() {
    return this.#onNode((node) => (node.children.length ? [{ do: "unwrap", element: node.index }] : []));
  }

  /** A branch goes off with its decorators and its Case, which would be mistakes without it. */
  switchOnOrOff() {
    return this.#onNode((node) => {
      let top = node.element.isOff ? node : stackTopOf(this.#workspace, node);
      while (top.parent?.element.isOff) top = top.parent;
      return [{ do: top.element.isOff ? "on" : "off", element: top.index }];
    });
  }

  /** @param {"Up" | "Down" | "Left" | "Right"} direction the last two are out of its parent, and into the sibling above */
  move(direction) {
    const workspace = this.#workspace;
    return this.#onNode((selected) => {
      const node = stackTopOf(workspace, selected);
      const [parent, at] = [node.parent ?? node, indexOf(node)];
      if (direction === "Up") return movingInto(workspace, node, { parent, index: Math.max(at - 1, 0) });
      if (direction === "Down") return moving(node, { parent, index: Math.min(at + 2, parent.children.length) });
      const outer = stackTopOf(workspace, parent);
      if (direction === "Left")
        return outer.parent?.parent
          ? movingInto(workspace, node, { parent: outer.parent, index: indexOf(outer) + 1 })
          : [];
      let into = parent.children[at - 1];
      while (into && !hasRoom(workspace, into) && childrenOn(into).length === 1) into = childrenOn(into)[0];
      return into && hasRoom(workspace, into) ? movingInto(workspace, node, endOf(into)) : [];
    });
  }

  /** Returns the XML of the selected node, or "" if there is none to copy. */
  copy() {
    const { file } = this.#workspace;
    if (!file?.node?.parent || file.node.parent.element.isOff) return "";
    this.#copied = file.xmlOf(file.node);
    return this.#copied;
  }

  /** @param {string} [xml] */
  paste(xml = this.#copied) {
    return this.#workspace.edit((selected) => adding(this.#workspace, selected, xml));
  }

  duplicate() {
    return this.#onNode((selected, file) => {
      const node = stackTopOf(this.#workspace, selected);
      return [{ do: "paste", parent: node.element.parent, index: indexOf(node) + 1, value: file.xmlOf(node) }];
    });
  }

  async extract() {
    const { file } = this.#workspace;
    if (!file?.node?.parent) return;
    const value = idFrom(attributeOf(file.node, "name"));
    const [name] = await ask("Turn the branch into a subtree", { label: "The ID of the new tree", value });
    if (!name) return;
    return this.#onNode((node) => {
      const mustStay = isHolder(this.#workspace, node); // as a Case must in its Priority
      const branch = mustStay ? (childrenOn(node)[0] ?? node) : node;
      return [{ do: "extract", element: branch.index, name, taken: this.#workspace.checker.treesElsewhere }];
    });
  }

  /** @param {EditNode} node a SubTree or an include */
  stepInto(node) {
    const { file, checker } = this.#workspace;
    if (!file) return;
    this.#trail.push({ file: file.name, element: file.selected });
    if (node.element.name === "include") return this.#workspace.show(file.includedBy(node));
    const home =
      checker.report.names.find(({ kind, name }) => kind === "Tree" && name === idOf(node))?.type ?? file.name;
    return this.#workspace.show(home, ({ trees }) => trees.find((tree) => idOf(tree) === idOf(node)));
  }

  goBack() {
    const from = this.#trail.pop();
    if (from) return this.#workspace.show(from.file, ({ nodes }) => nodes[from.element]);
  }

  /** @param {(node: EditNode, file: OpenFile) => Change[]} plan for a node, and not for a whole tree */
  #onNode(plan) {
    return this.#workspace.edit((node, file) => (node.parent ? plan(node, file) : []));
  }
}

/** @type {(element: number, name: string, value: string) => Change} */
const setting = (element, name, value) => ({ do: "set", element, name, value });

/** @type {(element: number, name: string) => Change} */
const unsetting = (element, name) => ({ do: "unset", element, name });
