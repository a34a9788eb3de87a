// The bar over the editor's diagram, and the banner that says how a file stands.

import { button, el, select } from "../dom.js";
import { count, plural } from "../format.js";
import { addFile, addTree } from "./file-commands.js";
import { idOf } from "./open-file.js";

/**
 * @import { Commands } from "./commands.js"
 * @import { OpenFile } from "./open-file.js"
 * @import { Migration } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 */

/**
 * @param {Workspace} workspace
 * @param {Commands} commands
 * @param {(() => void) | undefined} tryTree if the shown tree can be tried
 */
export function fileBar(workspace, commands, tryTree) {
  const { file, opened, canEdit } = workspace;
  const names = [...new Set([...(workspace.files ?? []).map(({ name }) => name), ...opened.keys()])];
  const trees = (file?.trees ?? []).map((tree) =>
    el(
      "span",
      { class: tree === file?.tree ? "tab current" : "tab" },
      button(idOf(tree) || "BehaviorTree", () => workspace.select(tree.index), { "aria-current": tree === file?.tree }),
    ),
  );
  return el(
    "div",
    { class: "file-bar", "data-key": "file bar" },
    button("←", () => commands.goBack(), {
      class: "repeats",
      disabled: !commands.canGoBack,
      "aria-label": "Back",
      title: "Step back out ( B )",
    }),
    select(
      "File",
      names.map((name) => [name, opened.get(name)?.isUnsaved ? `${name} •` : name]),
      file?.name ?? "",
      (name) => workspace.show(name),
    ),
    button("New file", () => addFile(workspace)),
    el(
      "div",
      { class: "trees" },
      trees,
      button("+ Tree", () => addTree(workspace), { class: "plain", disabled: !canEdit }),
    ),
    el(
      "div",
      { class: "group" },
      button("Undo", () => workspace.undoOrRedo("undo"), {
        class: "repeats",
        disabled: !file?.history.done.length,
        title: "Ctrl+Z",
      }),
      button("Redo", () => workspace.undoOrRedo("redo"), {
        class: "repeats",
        disabled: !file?.history.undone.length,
        title: "Ctrl+Shift+Z",
      }),
    ),
    button("Try", () => tryTree?.(), { disabled: !tryTree, title: "Run the tree as it stands, with no game ( P )" }),
    button("Revert", () => workspace.revert(), {
      disabled: !file?.isUnsaved || !file.versionOnDisk,
      title: "Go back to the file on disk. Undo brings your changes back",
    }),
    button("Save", () => workspace.save(), {
      class: file?.isUnsaved && "primary",
      disabled: !canEdit,
      title: "Ctrl+S",
    }),
  );
}

/**
 * @param {Workspace} workspace
 * @param {boolean} hasGame
 */
export function fileBanner(workspace, hasGame) {
  const { file, saved } = workspace;
  if (!file) return undefined;
  if (!file.versionOnDisk)
    return el("p", { class: "warning" }, `${file.name} is gone from the disk. Save puts it back.`);
  if (file.versionOnDisk !== file.version && file.isUnsaved) {
    return el(
      "p",
      { class: "warning" },
      `${file.name} has changed on disk. The version that you do not keep is saved beside it.`,
      button("Keep mine", () => workspace.save("mine")),
      button("Keep the one on disk", () => workspace.save("theirs")),
    );
  }
  if (file.broken) return el("p", { class: "warning" }, `${file.name} must be mended in a text editor: ${file.broken}`);
  if (file.readOnly) return el("p", { class: "warning" }, `Read-only: ${file.readOnly}.`);
  if (saved?.file !== file || saved.text !== file.text) return otherTabBanner(workspace, file);
  const { migrations = [], copy, keep } = saved;
  const unsaved = [...workspace.opened.values()].filter(({ isUnsaved }) => isUnsaved);
  const hasSeveralSystems = new Set(migrations.map(({ system }) => system)).size > 1;
  const sentences = [
    keep === "theirs" ? `${file.name} stays as it is on disk.` : `Saved ${file.name}.`,
    copy && `The other version is in ${copy}.`,
    ...migrations.map((migration) => (hasSeveralSystems ? `In ${migration.system}, ` : "") + migrationText(migration)),
    hasGame && !migrations.length && !copy && "No agent has a tree from it.",
  ];
  return el(
    "p",
    { class: migrations.some(({ error }) => error) && "warning" },
    sentences.filter(Boolean).join(" "),
    unsaved.map(({ name }) => button(`${name} is not saved yet`, () => workspace.show(name))),
  );
}

/**
 * @param {Workspace} workspace
 * @param {OpenFile} file
 */
function otherTabBanner(workspace, { name, isUnsaved }) {
  const draft = workspace.draftsInDoubt.find((other) => other.name === name);
  if (!draft || isUnsaved) return undefined;
  const text = `Another tab has unsaved work on ${name}, or had when it crashed.`;
  return el(
    "p",
    {},
    text,
    button("Open it here", () => workspace.takeOver(draft)),
  );
}

/** @param {Migration} migration */
function migrationText({ tree, agents, restarted, lost, error }) {
  if (error) return `The game keeps the old ${tree}: ${error.split("\n")[0]}`;
  const losses = lost ? ` They lost ${plural(lost, "value")} of variables, events or timers.` : "";
  return `${tree}: of ${plural(agents, "agent")}, ${count(Math.max(agents - restarted, 0))} went on and ${count(restarted)} restarted a branch.${losses}`;
}
