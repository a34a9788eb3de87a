// The nodes that can be added, to search, click or drag.

import { button, el, inputValue } from "../dom.js";
import { hint } from "../links.js";
import { familyOf, mostUsed, rankByUse } from "./kinds.js";
import { idOf } from "./open-file.js";
import { childrenOn } from "./placement.js";

/**
 * @import { Dragged } from "./drop.js"
 * @import { NewNode, NodeInfo } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 * @typedef {"add" | "wrap" | "replace"} Mode
 * @typedef {{title: string, group: string, kind: NodeInfo, description: string, node: NewNode}} Entry
 */

/**
 * @typedef {object} PaletteEvents
 * @property {(mode: Mode, node: NewNode) => void} choose
 * @property {(event: PointerEvent, dragged: Dragged, dropped: () => void) => void} drag
 * @property {() => void} leave
 */

const groups = ["Most used", "The game's", "Subtrees", "Controls", "Decorators", "Conditions", "Actions"];

export class Palette {
  /** @type {Mode} */
  #mode = "add";
  #query = "";
  #active = 0;
  #workspace;
  #events;

  /**
   * @param {Workspace} workspace
   * @param {PaletteEvents} events
   */
  constructor(workspace, events) {
    this.#workspace = workspace;
    this.#events = events;
  }

  /** @param {Mode} mode */
  open(mode) {
    this.#reset(mode);
    document.getElementById("palette-search")?.focus();
  }

  render() {
    const entries = this.#entries();
    /** @type {[Mode, string, string][]} */
    const modes = [
      ["add", "Add", "Add a node in or after the selected one ( A )"],
      ["wrap", "Wrap", "Give the selected node a new parent ( W )"],
      ["replace", "Replace", "Change the kind of the selected node ( R )"],
    ];
    const rows = entries.flatMap((entry, i) => [
      !this.#query && entry.group !== entries[i - 1]?.group && el("h3", { role: "presentation" }, entry.group),
      el(
        "div",
        {
          id: `palette-${i}`,
          role: "option",
          "data-family": familyOf(entry.kind),
          "aria-selected": i === this.#active,
          title: entry.description,
          onclick: (event) => event instanceof MouseEvent && event.detail < 2 && this.#choose(entry),
          onpointerdown: (event) =>
            event instanceof PointerEvent &&
            this.#events.drag(event, { added: entry.node, wraps: this.#mode === "wrap" }, () => this.#leave()),
        },
        el("b", { class: "signed" }, entry.title),
        el("p", {}, entry.description),
      ),
    ]);
    return [
      el(
        "div",
        { class: "group" },
        modes.map(([mode, text, title]) =>
          button(text, () => this.open(mode), { class: "toggle", "aria-pressed": mode === this.#mode, title }),
        ),
      ),
      el("input", {
        id: "palette-search",
        role: "combobox",
        placeholder: "Find a node",
        autocomplete: "off",
        "aria-label": "Find a node",
        "aria-expanded": true,
        "aria-controls": "palette-list",
        "aria-activedescendant": `palette-${this.#active}`,
        oninput: (event) => {
          this.#query = inputValue(event);
          this.#activate(0);
        },
        onkeydown: (event) => event instanceof KeyboardEvent && this.#key(event),
      }),
      el(
        "div",
        { id: "palette-list", role: "listbox", "aria-label": "Nodes", tabindex: -1 },
        rows,
        !entries.length && hint("No such node."),
      ),
    ];
  }

  /** Returns those that fit the mode, the best match first. */
  #entries() {
    const { checker, file } = this.#workspace;
    /** @type {(kind: NodeInfo) => Entry[]} */
    const entriesOf = (kind) => {
      const { name, description, isBuiltIn } = kind;
      const group = !isBuiltIn ? "The game's" : mostUsed.includes(name) ? "Most used" : `${kind.kind}s`;
      if (name !== "SubTree") return [{ title: name, group, kind, description, node: { name } }];
      const trees = checker.report.names.filter((tree) => tree.kind === "Tree" && tree.name !== idOf(file?.tree));
      return trees.map((tree) => ({
        title: tree.name,
        group: "Subtrees",
        kind,
        description: `A SubTree, in ${tree.type}.`,
        node: { name, attributes: [{ name: "ID", value: tree.name }] },
      }));
    };
    const children = { add: 0, wrap: 1, replace: file?.node ? childrenOn(file.node).length : 0 }[this.#mode];
    const query = this.#query.trim().toLowerCase();
    /** @param {Entry} entry */
    const rank = ({ title, description }) => {
      const name = title.toLowerCase();
      const isDescribed = query.split(/\s+/).every((word) => `${name} ${description.toLowerCase()}`.includes(word));
      return [name === query, name.startsWith(query), name.includes(query), isDescribed].indexOf(true);
    };
    return checker.report.nodes
      .filter(({ maxChildren }) => maxChildren < 0 || maxChildren >= children)
      .flatMap(entriesOf)
      .filter((entry) => rank(entry) >= 0)
      .sort(
        (a, b) =>
          rank(a) - rank(b) ||
          groups.indexOf(a.group) - groups.indexOf(b.group) ||
          rankByUse(a.kind) - rankByUse(b.kind),
      );
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const entries = this.#entries();
    if (event.key === "ArrowDown") this.#activate(Math.min(this.#active + 1, entries.length - 1));
    else if (event.key === "ArrowUp") this.#activate(Math.max(this.#active - 1, 0));
    else if (event.key === "Enter" && entries[this.#active]) this.#choose(entries[this.#active]);
    else if (event.key === "Escape") this.#leave();
    else return;
    event.preventDefault();
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = index;
    document.getElementById(`palette-${index}`)?.scrollIntoView({ block: "nearest" });
    this.#workspace.changed();
  }

  /** @param {Entry} entry */
  #choose({ node }) {
    this.#events.choose(this.#mode, node);
    this.#leave();
  }

  #leave() {
    this.#reset("add");
    this.#events.leave();
  }

  /** @param {Mode} mode */
  #reset(mode) {
    const search = document.getElementById("palette-search");
    if (search instanceof HTMLInputElement) search.value = "";
    this.#mode = mode;
    this.#query = "";
    this.#active = 0;
    this.#workspace.changed();
  }
}
