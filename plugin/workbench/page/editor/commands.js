// What can be done to the selected node, for buttons and keys alike.

import { askFor } from "./ask.js";
import { attributeOf, fieldKey, idOf, isTree } from "./open-file.js";
import { adding, childrenOn, endOf, hasRoom, indexOf, isHolder, moving, movingInto, stackTopOf } from "./placement.js";

/**
 * @import { EditNode, OpenFile } from "./open-file.js"
 * @import { Attribute, Change, NewNode } from "./protocol.js"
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
    const isDone = await workspace.edit((node, file) => {
      place = node.parent ? indexOf(node) : -1;
      const isMain = isTree(node) && attributeOf(file.nodes[0], "main_tree_to_execute").trim() === idOf(node);
      return [...(isMain ? [unsetting(0, "main_tree_to_execute")] : []), { do: "delete", element: node.index }];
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
    const id = await askFor("Turn the branch into a subtree", "The ID of the new tree", attributeOf(file.node, "name"));
    if (!id) return;
    return this.#onNode((node) => {
      const mustStay = isHolder(this.#workspace, node); // as a Case must in its Priority
      return [{ do: "extract", element: (mustStay ? (childrenOn(node)[0] ?? node) : node).index, name: id }];
    });
  }

  /** The file's one tree is made its main one, or the game could no longer tell which to load. */
  async addTree() {
    const id = await askFor("New tree", "Its ID", "");
    if (!id) return;
    return this.#workspace.edit((_, file) => {
      const isCalled = (/** @type {EditNode} */ tree) => usesOf(file, idOf(tree)).length > 0;
      const tops = attributeOf(file.nodes[0], "main_tree_to_execute")
        ? []
        : file.trees.filter((tree) => !isCalled(tree));
      const last = file.trees.at(-1);
      const index = last ? file.atTop().indexOf(last) + 1 : file.atTop("include").length;
      return [
        ...(tops.length === 1 && idOf(tops[0]) ? [setting(0, "main_tree_to_execute", idOf(tops[0]))] : []),
        { do: "insert", parent: 0, index, node: { name: "BehaviorTree", attributes: [{ name: "ID", value: id }] } },
      ];
    });
  }

  /**
   * Also changes the uses of the tree in its own file.
   * @param {number} element
   * @param {string} id
   */
  renameTree(element, id) {
    /** @type {(node: EditNode, file: OpenFile) => Change[]} */
    const plan = (_, file) => {
      const old = idOf(file.nodes[element]);
      const isMain = old && attributeOf(file.nodes[0], "main_tree_to_execute").trim() === old;
      const users = [element, ...usesOf(file, old).map(({ index }) => index)];
      return [
        ...users.map((user) => setting(user, "ID", id)),
        ...(isMain ? [setting(0, "main_tree_to_execute", id)] : []),
      ];
    };
    return id.trim() ? this.#workspace.edit(plan, { keepsSelection: true }) : this.#workspace.changed();
  }

  /**
   * Also changes the transitions that lead to the state.
   * @param {number} element
   * @param {string} name
   */
  renameState(element, name) {
    /** @type {(node: EditNode, file: OpenFile) => Change[]} */
    const plan = (_, { nodes }) => {
      const [old, machine] = [attributeOf(nodes[element], "name").trim(), nodes[element].parent];
      const users = old && name.trim() && machine ? [machine, ...childrenOn(machine)] : [];
      const changes = users.flatMap(({ index, element: { attributes = [] } }) =>
        attributes.flatMap((a) => {
          const value = withStateRenamed(a, old, name.trim());
          return value === a.value ? [] : setting(index, a.name, value);
        }),
      );
      return [setting(element, "name", name), ...changes];
    };
    return this.#workspace.edit(plan, { keepsSelection: true, field: fieldKey(element, "name") });
  }

  async addFile() {
    const typed = await askFor("New file", "Its name in the folder", "");
    const stem = typed.replace(/\.xml$/i, "");
    if (stem) await this.#workspace.create(`${stem}.xml`, stem.split("/").at(-1) ?? stem);
  }

  /** @param {string} name of a file of the folder */
  include(name) {
    return this.#workspace.edit(
      (_, file) => {
        const [from, to] = [file.name.split("/").slice(0, -1), name.split("/")];
        const shared = [...from, ""].findIndex((folder, i) => folder !== to[i]);
        const value = [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/");
        return [
          {
            do: "insert",
            index: file.atTop("include").length,
            node: { name: "include", attributes: [{ name: "path", value }] },
          },
        ];
      },
      { keepsSelection: true },
    );
  }

  /** @param {EditNode} node a SubTree or an include */
  stepInto(node) {
    const { file, checker } = this.#workspace;
    if (!file) return;
    this.#trail.push({ file: file.name, element: file.selected });
    if (node.element.name === "include") {
      const path = attributeOf(node, "path").trim().replaceAll("\\", "/").split("/").map(encodeURIComponent).join("/");
      const base = `file:///${file.name.split("/").map(encodeURIComponent).join("/")}`;
      return this.#workspace.show(decodeURIComponent(new URL(path, base).pathname.slice(1)));
    }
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

/** @type {(attribute: Attribute, old: string, state: string) => string} */
function withStateRenamed({ name, value }, old, state) {
  const renamed = (/** @type {string} */ target) => (target === old ? state : target);
  if (name === "on_success" || name === "on_failure") return value.trim() === old ? state : value;
  if (name !== "on" && name !== "when") return value;
  return value.replace(/(?<=->\s*)[^;\s](?:[^;]*[^;\s])?/g, renamed);
}

/** @type {(file: OpenFile, id: string) => EditNode[]} */
const usesOf = ({ nodes }, id) =>
  nodes.filter((node) => node.element.name === "SubTree" && !node.element.isOff && idOf(node) === id);
