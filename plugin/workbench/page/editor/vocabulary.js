// What may be written in a port: its choices, or the words to complete.

import { attributeOf } from "./open-file.js";

/**
 * @import { Completion } from "./completion.js"
 * @import { EditNode } from "./open-file.js"
 * @import { PortInfo } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 */

/** @type {Record<string, string | undefined>} the kind of name that a port of a built-in node takes */
const namesOfPorts = { event: "Event", pool: "Pool", call: "Function", ID: "Tree" };

/** @type {(workspace: Workspace, ...kinds: string[]) => Completion[]} */
function namesOf({ checker }, ...kinds) {
  const names = checker.report.names.filter(({ kind }) => kinds.includes(kind));
  return names.map(({ kind, name, type = "" }) =>
    kind === "ScriptFunction"
      ? { text: `${name}(`, detail: "function" }
      : { text: name, detail: `${kind.toLowerCase()} ${type}` },
  );
}

/**
 * Returns the game's variables and sensors, and those that the file makes for itself.
 * @param {Workspace} workspace
 */
function variables(workspace) {
  const known = namesOf(workspace, "Variable", "Sensor");
  const values = workspace.file?.nodes.flatMap(({ element }) => element.attributes ?? []) ?? [];
  const own = values.flatMap(({ name, value }) =>
    name === "output_key"
      ? value
      : (value.match(/(?<=^\s*\{)[\p{L}_][\p{L}\p{N}_]*(?=\})|[\p{L}_][\p{L}\p{N}_]*(?=\s*:=)/gu) ?? []),
  );
  const others = [...new Set(own)].filter((text) => !known.some((name) => name.text === text));
  return [...known, ...others.map((text) => ({ text, detail: "variable" }))];
}

/** @param {EditNode} node */
function statesAround(node) {
  const machine = node.element.name === "State" ? node.parent : node;
  return (machine?.children ?? []).map((state) => attributeOf(state, "name").trim()).filter(Boolean);
}

/**
 * Returns all the values that a port can have, or none if they cannot be listed.
 * @param {Workspace} workspace
 * @param {EditNode} node
 * @param {PortInfo} port
 */
export function choicesFor(workspace, node, port) {
  if (port.direction !== "in") return [];
  if (port.type === "bool") return ["true", "false"];
  if (port.choices || !workspace.checker.kindOf(node.element.name)?.isBuiltIn) return port.choices ?? [];
  if (port.name === "on_success" || port.name === "on_failure") return statesAround(node);
  return namesOf(workspace, namesOfPorts[port.name] ?? "").map(({ text }) => text);
}

/** @type {(node: EditNode, port: PortInfo) => boolean} */
export const isTransitionList = (node, { name }) =>
  /^State(Machine)?$/.test(node.element.name) && ["on", "when"].includes(name);

/** @param {string} script */
const endsInString = (script) => /['"]/.test(script.replace(/'[^']*'|"[^"]*"/g, ""));

/**
 * Returns nothing where a word may be plain text, since Tab would change it on the way out of the field.
 * @param {Workspace} workspace
 * @param {EditNode} node
 * @param {PortInfo} port
 * @param {string} before the field's text up to the caret
 * @returns {Completion[]}
 */
export function completionsFor(workspace, node, port, before) {
  if (port.type === "name" || ((port.type === "script" || isTransitionList(node, port)) && endsInString(before)))
    return [];
  const readable = () => [...variables(workspace), ...namesOf(workspace, "Field")];
  const inScripts = () => [...readable(), ...namesOf(workspace, "Value", "ScriptFunction")];
  if (isTransitionList(node, port)) {
    const states = statesAround(node).map((text) => ({ text, detail: "state" }));
    return [...(port.name === "on" ? namesOf(workspace, "Event") : []), ...states, ...inScripts()];
  }
  if (port.type === "script") return [...inScripts(), ...namesOf(workspace, "Cooldown")];
  if (workspace.checker.kindOf(node.element.name)?.isBuiltIn) {
    if (port.name === "output_key") return variables(workspace);
    if (port.name === "values") return readable();
    if (port.name === "key" && node.element.name === "Cooldown") return namesOf(workspace, "Cooldown");
  }
  if (/\s/.test(before.trimStart())) return []; // a choice or a variable is the whole of a value
  const choices = choicesFor(workspace, node, port).map((text) => ({ text }));
  if (port.direction === "in" && /^(std::string|string|)$/.test(port.type) && /^\s*[^\s{]/.test(before)) return choices;
  const names = port.direction === "in" ? readable() : variables(workspace); // a field cannot be written
  return [...choices, ...names.map(({ text, detail }) => ({ text: `{${text}}`, detail }))];
}
