// Steps as the lines of a scenario: writing them from what is typed, and reading back what they have said.

/** @import { Input } from "./protocol.js" */

/** @param {string} value */
function quoted(value) {
  if (/^[^\s"'#,=]+$/.test(value) || /^(".*"|'.*')$/.test(value)) return value;
  return value.includes('"') ? `'${value}'` : `"${value}"`;
}

/**
 * Returns the fields of a struct that a text gives, if any: X=1 Y=2, home.X=1, or {X: 1, Y: 2} as in the debugger.
 * @param {Input} input
 * @param {string} text
 * @returns {[field: string, value: string][]}
 */
function fieldsIn({ name, type }, text) {
  const braced = text.match(/^\{\s*([^{}]*)\}$/)?.[1];
  const [, sign] = (braced ?? text).match(/^[\p{L}_][\p{L}\d_.]*\s*([=:])/u) ?? [];
  if (/string/.test(type) || !(sign === "=" || (sign && braced))) return [];
  const fields = [...(braced ?? text).matchAll(/([^\s=:,]+)\s*[=:]\s*("[^"]*"|'[^']*'|[^\s,]*)/g)];
  return fields.map(([, field, value]) => [field.startsWith(`${name}.`) ? field.slice(name.length + 1) : field, value]);
}

/**
 * @param {Input} input
 * @param {string} text
 */
export function setLines(input, text) {
  const fields = fieldsIn(input, text);
  if (!fields.length) return [`set ${input.name} = ${quoted(text)}`];
  return fields.map(([field, value]) => `set ${input.name}.${field} = ${quoted(value)}`);
}

/**
 * @param {Input} event
 * @param {string} payload which may be empty
 */
export function sendLine(event, payload) {
  const fields = fieldsIn(event, payload).map(([field, value]) => `${field}=${quoted(value)}`);
  const rest = fields.length ? `with ${fields.join(" ")}` : payload && quoted(payload);
  return `send ${quoted(event.name)} ${rest}`.trim();
}

/**
 * @param {string} order such as "Chase succeeds now"
 * @param {[port: string, value: string][]} outputs those that are empty are left out
 */
export function withOutputs(order, outputs) {
  const given = outputs.filter(([, value]) => value).map(([port, value]) => `${port}=${quoted(value)}`);
  return given.length ? `${order} with ${given.join(" ")}` : order;
}

/**
 * Returns the value that a sensor or a function was last given, or "".
 * @param {string[]} steps
 * @param {string} name
 */
export function lastValue(steps, name) {
  const start = `set ${name} = `;
  return steps.findLast((line) => line.startsWith(start))?.slice(start.length) ?? "";
}

/**
 * Returns what a leaf was last told to do in every run: "succeeds", "fails", "runs", or "" if nothing.
 * @param {string[]} steps
 * @param {...string} names that a step may have called it by
 */
export function standingOrder(steps, ...names) {
  const verbs = steps.flatMap((line) => {
    const [, name, verb] = line.match(/^(.+?) +(succeeds|fails|runs)(?! +now)(?: |$)/) ?? [];
    return names.includes(name) ? [verb] : [];
  });
  return verbs.at(-1) ?? "";
}
