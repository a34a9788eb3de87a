// The form of the selected node: a field for each port, condition and other attribute.

import { el, form, inputValue } from "../dom.js";
import { hint } from "../links.js";
import { completing } from "./completion.js";
import { attributeOf, fieldKey } from "./open-file.js";
import { choicesFor, completionsFor, isTransitionList } from "./vocabulary.js";

/**
 * @import { Attributes } from "../dom.js"
 * @import { EditNode } from "./open-file.js"
 * @import { PortInfo, Problem } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 */

/** @type {(name: string, type: string, description: string) => PortInfo} */
export const portOf = (name, type, description) => ({ name, type, description, direction: "in" });

const conditions = [
  portOf("_skipIf", "script", "Skips the node if this is true."),
  portOf("_failureIf", "script", "Fails at once if this is true."),
  portOf("_successIf", "script", "Succeeds at once if this is true."),
  portOf("_while", "script", "Runs only while this is true, and is skipped from then on."),
  portOf("_onSuccess", "script", "Runs after a success."),
  portOf("_onFailure", "script", "Runs after a failure."),
  portOf("_post", "script", "Runs after either."),
  portOf("_onHalted", "script", "Runs after an abort."),
  portOf("_id", "name", "A lasting name, by which running agents find the node after it has been moved or renamed."),
];

/** The choice that turns a list into a field. No value has a line break first. */
const typeInstead = "\nother";

/** @param {Problem} problem */
export const problemElement = ({ message, isWarning }) =>
  el("p", { class: isWarning ? "problem Warning" : "problem Fault" }, message);

/**
 * Returns the attributes of the field that has the name of a tree or a state.
 * @param {Workspace} workspace
 * @param {EditNode} node
 * @returns {Attributes}
 */
export const naming = (workspace, node) => ({
  autocomplete: "off",
  oninput: (event) => workspace.typeName(node.index, inputValue(event)),
  onchange: () => workspace.confirmName(),
  onblur: () => workspace.confirmName(),
});

export class NodeForm {
  #workspace;
  /** @type {Set<string>} the lists that have been turned into fields, and the attributes that have been added, for one node */
  #typed = new Set();
  /** @type {Set<string>} its attributes that have been seen to be there and empty */
  #empty = new Set();
  #key = "";

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.#workspace = workspace;
  }

  /**
   * @param {EditNode} node
   * @param {Problem[]} problems its own
   */
  render(node, problems) {
    const { name, attributes = [] } = node.element;
    const key = `${this.#workspace.file?.name} ${node.index} ${name}`;
    if (key !== this.#key) [this.#typed, this.#empty] = [new Set(), new Set()];
    this.#key = key;
    for (const attribute of attributes) if (!attribute.value) this.#empty.add(attribute.name);
    const ports = [
      { ...portOf("name", "name", ""), required: name === "State" },
      ...(this.#workspace.checker.kindOf(name)?.ports ?? []),
    ];
    const isListed = (/** @type {string} */ other) => [...ports, ...conditions].some((port) => port.name === other);
    // One that is emptied goes from the file, but not from under the user's hands.
    for (const attribute of attributes) if (!isListed(attribute.name)) this.#typed.add(attribute.name);
    const others = [...this.#typed].filter((other) => !isListed(other)).map((other) => portOf(other, "", ""));
    const fields = (/** @type {PortInfo[]} */ list) => list.map((port) => this.field(node, port, problems));
    const used = conditions.filter((port) => attributeOf(node, port.name)).length;
    return el(
      "fieldset",
      { "data-key": key, disabled: !this.#workspace.canEdit || node.element.isOff },
      problems.filter(({ attribute }) => !attribute || (attribute === "ID" && name !== "SubTree")).map(problemElement),
      el("div", { "data-key": "ports" }, fields(ports), fields(others)),
      el(
        "details",
        { "data-key": "conditions", open: used > 0 },
        el("summary", {}, `Conditions and more${used ? ` (${used})` : ""}`),
        fields(conditions),
        name !== "SubTree" && this.#adder("Another attribute"),
      ),
      name === "SubTree" && this.#adder("Give it a variable, by the name that it has inside"),
    );
  }

  /**
   * @param {EditNode} node
   * @param {PortInfo} port
   * @param {Problem[]} problems
   */
  field(node, port, problems) {
    const workspace = this.#workspace;
    const typed = workspace.file?.typed.get(fieldKey(node.index, port.name));
    const value = typed ? (typed.value ?? "") : attributeOf(node, port.name);
    const own = problems.filter(({ attribute }) => attribute === port.name);
    const choices = choicesFor(workspace, node, port);
    const isList = choices.length > 0 && !this.#typed.has(port.name) && (!value || choices.includes(value));
    if (choices.length && !isList) this.#typed.add(port.name);
    const shared = {
      name: port.name,
      "aria-label": port.name,
      "aria-invalid": own.some((p) => !p.isWarning),
      "data-revision": workspace.file?.revision,
      required: port.required,
    };
    // A field that is emptied leaves the file, unless "" may be what is meant.
    const emptied = port.required || this.#empty.has(port.name) ? "" : undefined;
    const type = (/** @type {string} */ text) => workspace.type(node.index, port.name, text || emptied);
    const isStateName = node.element.name === "State" && port.name === "name";
    const isLong = port.type === "script" || isTransitionList(node, port) || value.includes("\n");
    const candidates = (/** @type {string} */ before) => completionsFor(workspace, node, port, before);
    const facts = [
      { out: "output", inout: "in and out" }[port.direction],
      typeName(port.type),
      port.required && "required",
    ];
    return el(
      "label",
      { class: "field", "data-key": port.name },
      el("span", {}, el("b", {}, port.name), el("span", { class: "aside" }, facts.filter(Boolean).join(", "))),
      isList
        ? this.#list(port, choices, value, shared, type)
        : el(isLong ? "textarea" : "input", {
            ...shared,
            value,
            placeholder: placeholderOf(port),
            ...(isStateName ? naming(workspace, node) : completing(candidates, type)),
          }),
      own.map(problemElement),
      port.description && hint(isList ? port.description.replace(/\s*One of .*\.$/, "") : port.description),
    );
  }

  /** @type {(port: PortInfo, choices: string[], value: string, shared: Attributes, type: (text: string) => void) => HTMLElement} */
  #list(port, choices, value, shared, type) {
    /** @param {Event} event */
    const onchange = (event) => {
      if (inputValue(event) !== typeInstead) return type(inputValue(event));
      this.#typed.add(port.name);
      this.#focus(port.name);
    };
    const options = [
      ["", port.default ? `(${port.default})` : ""],
      ...choices.map((choice) => [choice, choice]),
      [typeInstead, "A variable, or other text…"],
    ];
    return el(
      "select",
      { ...shared, onchange },
      options.map(([choice, text]) => el("option", { value: choice, selected: choice === value }, text)),
    );
  }

  /** @param {string} label */
  #adder(label) {
    return form(
      { class: "field", "data-key": "adder" },
      (field, sent) => {
        this.#typed.add(field("attribute"));
        this.#focus(field("attribute"));
        sent.reset();
      },
      el("input", {
        name: "attribute",
        placeholder: `${label}…`,
        "aria-label": label,
        pattern: "[\\p{L}_][\\p{L}\\p{N}_.:\\-]*",
        required: true,
        autocomplete: "off",
      }),
    );
  }

  /** @param {string} name of a field that the next frame will have */
  #focus(name) {
    this.#workspace.changed();
    requestAnimationFrame(() => document.getElementsByName(name)[0]?.focus());
  }
}

/** @param {string} type */
const typeName = (type) =>
  ({ name: "", double: "number", "std::string": "string", "std::chrono::milliseconds": "duration" })[type] ?? type;

/** @param {PortInfo} port */
function placeholderOf(port) {
  if (port.default) return port.default;
  if (port.direction !== "in") return "{variable}";
  return typeName(port.type) === "duration" ? "500 or 1.5s" : "";
}
