// What can be done to whole files: making one, and giving it trees and includes.

import { ask } from "./ask.js";

/**
 * @import { Question } from "./ask.js"
 * @import { Change } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 */

/** @param {string} name Returns a tree's ID that BehaviorTree.CPP accepts too. */
export const idFrom = (name) => name.trim().replace(/[^\p{L}\p{N}_-]+/gu, "_");

/**
 * The new file includes a model, so that the palette and bt check know the same nodes.
 * @param {Workspace} workspace
 */
export async function addFile(workspace) {
  const models = (workspace.files ?? []).filter(({ isModel }) => isModel).map(({ name }) => name);
  const shownIncludes = workspace.files?.find(({ name }) => name === workspace.file?.name)?.includes;
  /** @type {Question} */
  const whichModel = {
    label: "The game's nodes from",
    choices: [...models.map(choiceOf), ["", "No file"]],
    value: models.find((name) => shownIncludes?.includes(name)) ?? models[0],
  };
  const [typed, model] = await ask(
    "New file",
    { label: "Its name in the folder" },
    ...(models.length ? [whichModel] : []),
  );
  const stem = typed?.replace(/\.xml$/i, "");
  if (!stem) return;
  const name = `${stem}.xml`;
  const id = idFrom(stem.split("/").at(-1) ?? stem);
  await workspace.create(name, [...(model ? [including(name, model, 0)] : []), { do: "tree", name: id }]);
}

/** @param {Workspace} workspace */
export async function addTree(workspace) {
  const [name] = await ask("New tree", { label: "Its ID" });
  if (name) await workspace.edit(() => [{ do: "tree", name, taken: workspace.checker.treesElsewhere }]);
}

/**
 * Returns the files that the shown one does not include yet, the models first.
 * @param {Workspace} workspace
 */
export function includableFiles({ files = [], file }) {
  const included = file?.atTop("include").map((include) => file.includedBy(include)) ?? [];
  return files
    .filter(({ name }) => name !== file?.name && !included.includes(name))
    .sort((a, b) => Number(b.isModel ?? false) - Number(a.isModel ?? false))
    .map(({ name }) => name);
}

/** @param {Workspace} workspace */
export async function addInclude(workspace) {
  const choices = includableFiles(workspace).map(choiceOf);
  const [name] = await ask("Include another file", { label: "The file to include", choices });
  if (!name) return;
  await workspace.edit((_, file) => [including(file.name, name, file.atTop("include").length)], {
    keepsSelection: true,
  });
}

/** @type {(name: string) => [string, string]} */
const choiceOf = (name) => [name, name];

/**
 * @param {string} includer
 * @param {string} included
 * @param {number} index its place in the root
 * @returns {Change}
 */
function including(includer, included, index) {
  const [from, to] = [includer.split("/").slice(0, -1), included.split("/")];
  const shared = [...from, ""].findIndex((folder, i) => folder !== to[i]);
  const value = [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/");
  return { do: "insert", index, node: { name: "include", attributes: [{ name: "path", value }] } };
}
