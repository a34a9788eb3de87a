// Light and dark. The page follows the system until the user chooses.

import { forgetColors } from "./canvas.js";

const storageKey = "kaiware theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let changed = () => {};

function apply() {
  document.documentElement.style.colorScheme = localStorage.getItem(storageKey) ?? "";
  forgetColors();
  changed();
}

/** @param {() => void} onChange */
export function followTheme(onChange) {
  changed = onChange;
  prefersDark.addEventListener("change", apply);
  apply();
}

export function toggleTheme() {
  if (localStorage.getItem(storageKey) === (prefersDark.matches ? "light" : "dark"))
    localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, prefersDark.matches ? "light" : "dark");
  apply();
}
