// Keys that are typed while the page does not yet know where the focus will go.

import { keyName } from "../keys.js";

/** After so long the keys are dropped, and later ones get through. */
const longestMilliseconds = 3000;

/** Holds back all keys, and returns a function that gives them to whatever has the focus then. */
export function holdKeys() {
  /** @type {KeyboardEvent[]} */
  const held = [];
  /** @param {KeyboardEvent} event */
  const hold = (event) => {
    const isForBrowser = /^F\d|^Ctrl\+(?!(Shift\+)?[SYZ]$)/.test(keyName(event));
    if (isForBrowser) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    held.push(event);
  };
  const signal = AbortSignal.timeout(longestMilliseconds);
  addEventListener("keydown", hold, { capture: true, signal });
  return () => {
    removeEventListener("keydown", hold, { capture: true });
    if (!signal.aborted) held.forEach(replay);
  };
}

/** @param {KeyboardEvent} event */
function replay(event) {
  const isUnused = document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", event));
  if (!isUnused || keyName(event).startsWith("Ctrl+")) return;
  // A browser does not type an event that a script has made.
  if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key.length === 1) document.execCommand("insertText", false, event.key);
}
