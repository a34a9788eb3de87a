// Keys that work anywhere but in a field, and the help that lists them.

import { el, isTyping, showDialog } from "./dom.js";

/** @typedef {[keys: string, what: string, run?: () => unknown]} Key Without run, it is only listed. */

/** @type {() => Key[]} */
let currentKeys = () => [];

/** @type {Key[]} */
const diagramKeys = [
  ["↑ ↓ ← →", "In the diagram: the previous or next node, the parent, the first child"],
  ["Shift+arrows", "Pan. So do dragging and the wheel; Ctrl and the wheel zoom"],
  ["Z", "Fold or unfold the selected node"],
];

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const hasControl = event.ctrlKey || event.metaKey;
  const hasShift = event.shiftKey && (key.length > 1 || /[A-Z]/.test(key)); // or else it is part of the sign
  return `${hasControl ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${hasShift ? "Shift+" : ""}${key.replace("Arrow", "")}`;
}

/** @param {() => Key[]} keys those of the present view */
export function listenToKeys(keys) {
  currentKeys = keys;
  addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const pressesButton = /^(Space|Enter)$/.test(name) && document.activeElement?.matches("button, summary");
    if (event.defaultPrevented || pressesButton || document.querySelector("dialog[open]")) return;
    const worksInField = event.target instanceof HTMLSelectElement ? name.startsWith("Ctrl+") : name === "Ctrl+S";
    if (isTyping(event) && !worksInField) return;
    const run = name === "?" ? showHelp : currentKeys().find(([names]) => names.split(" ").includes(name))?.[2];
    if (run) event.preventDefault();
    run?.();
  });
}

export function showHelp() {
  const rows = [...currentKeys(), ...diagramKeys].flatMap(([keys, what]) => [
    el("dt", {}, ...keys.split(" ").map((key) => el("kbd", {}, key))),
    el("dd", {}, what),
  ]);
  showDialog("Keys", el("dl", {}, rows));
}
