// The side panel of a try, in which the designer plays the game's part.

import { breakpointList } from "../crowd-panel.js";
import { button, el, form, select } from "../dom.js";
import { glyphs } from "../format.js";
import { hint, nodeLink, row, section } from "../links.js";
import { lastValue, sendLine, setLines, standingOrder, withOutputs } from "./lines.js";

/**
 * @import { Attributes, Child } from "../dom.js"
 * @import { Input, Leaf } from "./protocol.js"
 * @import { Try } from "./try.js"
 */

/** @param {Try} attempt */
export function tryPanel(attempt) {
  const { session, inputs, leaves } = attempt;
  if (!session.moment) return [hint("Starting…")];
  const values = inputs.filter(({ kind }) => kind !== "event").map((input) => valueRow(attempt, input));
  const events = inputs.filter(({ kind }) => kind === "event").map((event) => eventRow(attempt, event));
  const conditions = leaves.filter(({ isCondition }) => isCondition).map((leaf) => conditionRow(attempt, leaf));
  const kinds = new Set(leaves.filter(({ isCondition }) => !isCondition).map(({ kind }) => kind));
  const actions = [...kinds].map((kind) => actionRow(attempt, kind));
  /** @type {(title: string, rows: HTMLElement[]) => Child} */
  const sectionOf = (title, rows) => rows.length > 0 && section(title, rows);
  return [
    el(
      "fieldset",
      { class: "try", "data-key": session.connection.system, disabled: !session.canControl },
      running(attempt),
      sectionOf("Variables and sensors", values),
      sectionOf("Events", events),
      sectionOf("Conditions", conditions),
      sectionOf("In every run", actions),
      steps(attempt),
      attempt.earlierSteps.length > 0 &&
        section("Steps of the last try", el("pre", {}, attempt.earlierSteps.join("\n"))),
    ),
    breakpointList(session),
  ];
}

/**
 * A form that takes some steps, and is emptied if they have no mistake.
 * @param {Try} attempt
 * @param {Attributes} attributes
 * @param {(field: (name: string) => string) => string[]} linesOf
 * @param {...(Child | Child[])} children
 */
function stepForm(attempt, attributes, linesOf, ...children) {
  /** @type {Parameters<typeof form>[1]} */
  const submit = async (field, sent) => (await attempt.take(...linesOf((name) => field(name).trim()))) && sent.reset();
  return form(attributes, submit, ...children);
}

/** @type {(name: string, label: string, placeholder: string, required?: boolean) => HTMLElement} */
const textField = (name, label, placeholder, required = false) =>
  el("input", { name, "aria-label": label, placeholder, title: label, required, autocomplete: "off" });

/** @param {Try} attempt */
function running(attempt) {
  const { recording, now } = attempt.session;
  const keys = recording?.moments.at(-1)?.running.map(({ node }) => node) ?? [];
  const rows = attempt.leaves.filter(({ node }) => keys.includes(node)).map((leaf) => runningRow(attempt, leaf));
  const otherwise = now
    ? "None of the game's actions is running."
    : "No frame has run yet. Set what you need, or press Step or Resume.";
  return section("Running", rows.length ? rows : hint(otherwise));
}

/**
 * @param {Try} attempt
 * @param {Leaf} leaf
 */
function runningRow(attempt, { node, name, outputs = [] }) {
  /** @type {(order: string, field: (port: string) => string) => string} */
  const lineOf = (order, field) =>
    withOutputs(
      `${name} ${order}`,
      outputs.map((port) => [port, field(port).trim()]),
    );
  /** @type {(text: string, order: string) => HTMLElement} */
  const ending = (text, order) => {
    /** @param {Event} event */
    const onclick = (event) => {
      const fields = new FormData(/** @type {HTMLButtonElement} */ (event.target).form ?? undefined);
      attempt.take(lineOf(order, (port) => String(fields.get(port))));
    };
    return el("button", { type: "button", class: "small", "aria-label": `${text} ${name}`, onclick }, text);
  };
  return stepForm(
    attempt,
    { "data-key": node },
    (field) => [lineOf("runs", field)],
    row(
      el("span", { class: "glyph Running" }, glyphs.Running),
      el("span", { class: "grow name" }, nodeLink(attempt.session, node, name)),
      ending("Succeed", "succeeds now"),
      ending("Fail", "fails now"),
    ),
    outputs.length > 0 &&
      el(
        "div",
        { class: "outputs" },
        outputs.map((port) => textField(port, `Output ${port} of ${name}`, port)),
        el("button", { class: "small", title: "Write the outputs, and keep running" }, "Write"),
      ),
  );
}

/**
 * @param {Try} attempt
 * @param {Input} input
 */
function valueRow(attempt, input) {
  const { name, kind, type, choices } = input;
  const variable = attempt.session.moment?.variables.find((other) => other.name === name);
  const value = variable?.value ?? lastValue(attempt.steps, name);
  /** @type {[string, string][]} */
  const options = [
    ["", "set to…"],
    ...(choices ?? []).map((choice) => /** @type {[string, string]} */ ([choice, choice])),
  ];
  return stepForm(
    attempt,
    { class: "variable", "data-key": name },
    (field) => setLines(input, field("value")),
    el("span", { title: `${name}, a ${kind}` }, name),
    el("code", { title: value, class: !value && "hint" }, value || "not set"),
    choices
      ? select(`Set ${name}`, options, "", (choice) => choice && attempt.take(...setLines(input, choice)))
      : textField("value", `Set ${name}`, type),
  );
}

/**
 * @param {Try} attempt
 * @param {Input} event
 */
function eventRow(attempt, event) {
  const { name, type } = event;
  return stepForm(
    attempt,
    { class: "variable event", "data-key": name },
    (field) => [sendLine(event, field("payload"))],
    el("span", { title: name }, name),
    type ? textField("payload", `Payload of ${name}`, type) : el("span"),
    el("button", { class: "small", "aria-label": `Send ${name}` }, "Send"),
  );
}

/**
 * @param {Try} attempt
 * @param {Leaf} leaf
 */
function conditionRow(attempt, { node, name, kind }) {
  const order = standingOrder(attempt.steps, name, kind) || "fails";
  /** @type {(answer: string, verb: string) => HTMLElement} */
  const choice = (answer, verb) =>
    button(answer, () => attempt.take(`${name} ${verb}`), {
      class: "small toggle",
      "aria-pressed": order === verb,
      "aria-label": `${name} is ${answer}`,
    });
  return row(
    el("span", { class: "grow name" }, nodeLink(attempt.session, node, name)),
    el("div", { class: "group" }, choice("true", "succeeds"), choice("false", "fails")),
  );
}

/**
 * @param {Try} attempt
 * @param {string} kind
 */
function actionRow(attempt, kind) {
  /** @type {[string, string][]} */
  const orders = [
    ["runs", "runs"],
    ["succeeds", "succeeds"],
    ["fails", "fails"],
  ];
  const order = standingOrder(attempt.steps, kind) || "runs";
  return row(
    el("span", { class: "grow name" }, kind),
    select(`What ${kind} does`, orders, order, (verb) => attempt.take(`${kind} ${verb}`)),
  );
}

/** @param {Try} attempt */
function steps(attempt) {
  const toggle = () => Object.assign(attempt, { runsFrames: !attempt.runsFrames });
  return section(
    "Steps",
    el("pre", {}, attempt.steps.join("\n")),
    stepForm(
      attempt,
      { class: "row" },
      (field) => [field("line")],
      textField("line", "Any step", "Any step, such as: Walk succeeds after 2s", true),
    ),
    row(
      button("Run a frame after each step", toggle, {
        class: "small toggle",
        "aria-pressed": attempt.runsFrames,
        title: "Switch this off to make several changes that the tree sees at once",
      }),
    ),
  );
}
