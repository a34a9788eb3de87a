// Keys that work anywhere but in a field, and the help that lists them.

import { el, showDialog } from "./dom.js";

/** @typedef {[keys: string, what: string, run?: () => unknown]} Key Without run, it is only listed. */

/** @type {() => Key[]} */
let currentKeys = () => [];

/** @type {Key[]} */
const diagramKeys = [
  ["↑ ↓ ← →", "In the diagram: the previous or next node, the parent, the first child"],
  ["Shift+arrows", "Pan. So do dragging and the wheel; Ctrl and the wheel zoom"],
  ["Z", "Fold or unfold the selected node"],
];

/** @type {Record<string, string | undefined>} the signs of a US keyboard where other layouts have letters */
const signsByPlace = { Comma: ",", Period: ".", BracketLeft: "[", BracketRight: "]" };

/** The code of a key that an input method has taken. Safari gives its last Enter no other sign. */
const composingKeyCode = 229;

/**
 * Returns the name of a key press, such as Ctrl+Shift+Z, on any layout. A letter outside A to Z counts as
 * the key that a US keyboard has in its place.
 * @param {KeyboardEvent} event
 */
export function keyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  if (altKey && /^[^a-z\d ]$/i.test(key)) return key; // AltGr or Option has made it, as for a German [
  const byPlace = /^(?![a-zA-Z])[\p{L}\p{M}]$/u.test(key) && (code.match(/^Key(.)$/)?.[1] ?? signsByPlace[code]);
  const name = byPlace || (key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key.replace("Arrow", ""));
  const hasShift = shiftKey && /[A-Z]/.test(name); // in a sign such as ?, Shift is not named
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${hasShift ? "Shift+" : ""}${name}`;
}

/**
 * Reports whether the element with the focus has its own use for a key.
 * @param {string} name
 */
function isForFocus(name) {
  const matches = (/** @type {string} */ selector) => document.activeElement?.matches(selector);
  if (matches("button, summary, [type=checkbox]")) return name === "Space" || name === "Enter";
  if (matches("select")) return !name.startsWith("Ctrl+");
  return matches("input:not([type=range]), textarea") && name !== "Ctrl+S";
}

/** @param {() => Key[]} keys those of the present view */
export function listenToKeys(keys) {
  currentKeys = keys;
  /** @param {KeyboardEvent} event */
  const hideIfComposing = (event) => {
    if (event.isComposing || event.keyCode === composingKeyCode) event.stopImmediatePropagation();
  };
  addEventListener("keydown", hideIfComposing, { capture: true }); // from every handler of the page
  addEventListener("keydown", (event) => {
    const name = keyName(event);
    if (event.defaultPrevented || isForFocus(name) || document.querySelector("dialog[open]")) return;
    const run = name === "?" ? showHelp : currentKeys().find(([names]) => names.split(" ").includes(name))?.[2];
    if (run) event.preventDefault();
    run?.();
  });
  keepFocusForKeys();
}

/**
 * Gives the diagram the focus after a click on a button, and when a click or a dialog leaves it nowhere.
 * In Safari, every click on a button does that.
 */
function keepFocusForKeys() {
  const isNowhere = () => document.activeElement?.matches("body, dialog:not([open]) *");
  const focusDiagram = () => {
    const shown = [...document.querySelectorAll(".diagram")].find((diagram) => diagram.checkVisibility());
    if (shown instanceof HTMLElement) shown.focus({ preventScroll: true });
  };
  addEventListener("click", ({ detail, target }) => {
    const isOnButton = target instanceof Element && target.closest("button") !== null;
    const selectsText = !isOnButton && getSelection()?.type === "Range";
    if (detail > 0 && !selectsText && (isNowhere() || document.activeElement?.matches("button"))) focusDiagram();
  });
  addEventListener("close", () => isNowhere() && focusDiagram(), { capture: true });
}

export function showHelp() {
  const rows = [...currentKeys(), ...diagramKeys].flatMap(([keys, what]) => [
    el("dt", {}, ...keys.split(" ").map((key) => el("kbd", {}, key))),
    el("dd", {}, what),
  ]);
  showDialog("Keys", el("dl", {}, rows));
}
