// The editor's side panels: the selected node or tree, and the list of problems.

import { button, el, select } from "../dom.js";
import { glyphs } from "../format.js";
import { aside, hint, row, section } from "../links.js";
import { addInclude, includableFiles } from "./file-commands.js";
import { naming, portOf, problemElement } from "./form.js";
import { attributeOf, fieldKey, idOf } from "./open-file.js";

/**
 * @import { Commands } from "./commands.js"
 * @import { NodeForm } from "./form.js"
 * @import { OpenFile } from "./open-file.js"
 * @import { Workspace } from "./workspace.js"
 */

/**
 * @param {Workspace} workspace
 * @param {Commands} commands
 * @param {NodeForm} form
 */
export function selectionPanel(workspace, commands, form) {
  const { file } = workspace;
  const node = file?.node;
  if (!file || !node) return [];
  if (!node.parent) return treePanel(workspace, commands, form, file);
  const { name, isOff } = node.element;
  const kind = workspace.checker.kindOf(name);
  /** @type {(text: string, keys: string, run: () => unknown, isPossible?: boolean) => HTMLElement} */
  const action = (text, keys, run, isPossible = true) =>
    button(text, run, { class: "small", title: keys, disabled: !workspace.canEdit || !isPossible });
  /** @type {(direction: "Up" | "Down", keys: string) => HTMLElement} */
  const move = (direction, keys) =>
    button(direction, () => commands.move(direction), {
      class: "small repeats",
      title: keys,
      disabled: !workspace.canEdit,
    });
  return [
    el(
      "div",
      { class: "heading" },
      el("h2", {}, name),
      aside(kind?.kind !== name && kind?.kind),
      isOff && el("span", { class: "badge" }, "off"),
    ),
    hint(kind?.description ?? ""),
    el(
      "div",
      { class: "actions" },
      name === "SubTree" &&
        button("Step into", () => commands.stepInto(node), { class: "small primary", title: "Enter" }),
      move("Up", "Alt+↑"),
      move("Down", "Alt+↓"),
      button("Copy", () => navigator.clipboard?.writeText(commands.copy()).catch(() => {}) ?? commands.copy(), {
        class: "small",
        title: "Ctrl+C",
        disabled: node.parent.element.isOff,
      }),
      action("Paste", "Ctrl+V", () => commands.paste(), commands.canPaste),
      action("Duplicate", "D", () => commands.duplicate()),
      action(isOff ? "Switch on" : "Switch off", "O", () => commands.switchOnOrOff()),
      action("Make a subtree", "T", () => commands.extract(), !isOff),
      action(
        "Unwrap",
        "U: delete it, and keep its children",
        () => commands.unwrap(),
        !isOff && node.children.length > 0,
      ),
      action("Delete", "Delete", () => commands.remove()),
    ),
    form.render(
      node,
      workspace.checker.problemsIn(file).filter(({ element }) => element === node.index),
    ),
  ];
}

/**
 * @param {Workspace} workspace
 * @param {Commands} commands
 * @param {NodeForm} form
 * @param {OpenFile} file
 */
function treePanel(workspace, commands, form, file) {
  const { tree, trees } = file;
  const disabled = !workspace.canEdit;
  const problems = workspace.checker.problemsIn(file).filter(({ element }) => element === tree?.index);
  const includes = file.atTop("include").map((include) =>
    row(
      button(attributeOf(include, "path"), () => commands.stepInto(include), { class: "link agent" }),
      el("span", { class: "grow" }),
      button("✕", () => workspace.edit(() => [{ do: "delete", element: include.index }]), {
        class: "plain",
        disabled,
        "aria-label": "Remove the include",
      }),
    ),
  );
  const main = attributeOf(file.nodes[0], "main_tree_to_execute");
  const mainChoices = [...new Set(["", ...trees.map(idOf), main])].map(
    (id) => /** @type {[string, string]} */ ([id, `Main tree: ${id || "the one that no other uses"}`]),
  );
  return [
    el("div", { class: "heading" }, el("h2", {}, tree ? `Tree ${idOf(tree)}` : file.name)),
    tree &&
      el(
        "fieldset",
        { "data-key": `${file.name} ${tree.index}`, disabled },
        !tree.children.length && hint("Pick its first node from the left, or press A."),
        problems.filter(({ attribute }) => attribute !== "into").map(problemElement),
        el(
          "label",
          { class: "field", "data-key": "ID" },
          el("b", {}, "ID"),
          el("input", {
            value: file.typed.get(fieldKey(tree.index, "name"))?.value ?? idOf(tree),
            "data-revision": file.revision,
            ...naming(workspace, tree),
          }),
        ),
        form.field(
          tree,
          portOf("into", "name", "Variables that get the payloads of events, as in: alarm -> danger."),
          problems,
        ),
        el(
          "div",
          { class: "actions" },
          button("Delete the tree", () => commands.remove(), { class: "small" }),
        ),
      ),
    section(
      "This file",
      includes,
      el(
        "div",
        { class: "actions" },
        button("Include another file", () => addInclude(workspace), {
          class: "small",
          disabled: disabled || !includableFiles(workspace).length,
        }),
      ),
      el(
        "fieldset",
        { class: "field", disabled },
        trees.length > 0 &&
          select("Main tree", mainChoices, main, (id) => workspace.type(0, "main_tree_to_execute", id || undefined)),
      ),
    ),
  ];
}

/**
 * @param {Workspace} workspace
 * @param {(key: string) => void} reveal
 */
export function problemsPanel(workspace, reveal) {
  const problems = workspace.checker.report.problems ?? [];
  const rows = problems.slice(0, 100).map(({ file, line, element, message, isWarning }) => {
    const goTo = async () => {
      await workspace.show(file, (opened) =>
        opened.nodes[element]?.element.name === "root" ? undefined : opened.nodes[element],
      );
      reveal(workspace.file?.node?.key ?? "");
    };
    const tone = isWarning ? "Warning" : "Fault";
    const place = file === workspace.file?.name ? `line ${line}` : `${file}:${line}`;
    return button([el("b", { class: tone }, `${glyphs[tone]} ${place} `), message], goTo, {
      class: "link problem-link",
    });
  });
  return rows.length ? [el("h3", {}, `Problems (${problems.length})`), ...rows] : [];
}
