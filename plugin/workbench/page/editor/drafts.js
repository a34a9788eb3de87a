// Unsaved work, which the browser keeps through a reload of the page and a restart of the game.

import { notifyError } from "../notices.js";

/**
 * @import { Edit } from "./history.js"
 * @import { OpenFile } from "./open-file.js"
 * @typedef {{text: string, version: string, selected: number, done: Edit[]}} Draft
 */

export class Drafts {
  #prefix;
  #hasFailed = false;

  /** @param {string} folder its id */
  constructor(folder) {
    this.#prefix = `kaiware ${folder} `;
  }

  /** The name of the file that was shown last. */
  get shown() {
    return localStorage.getItem(`${this.#prefix}shown`) ?? "";
  }

  set shown(name) {
    this.#store("shown", name);
  }

  /** Returns the names of the files that have one. */
  names() {
    const prefix = `${this.#prefix}draft `;
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  }

  /**
   * @param {string} name
   * @returns {Draft | null}
   */
  get(name) {
    return JSON.parse(localStorage.getItem(`${this.#prefix}draft ${name}`) ?? "null");
  }

  /** @param {OpenFile} file */
  keep({ name, text, version, selected, history, isUnsaved }) {
    if (!isUnsaved) return localStorage.removeItem(`${this.#prefix}draft ${name}`);
    const store = (/** @type {Edit[]} */ done) =>
      this.#store(`draft ${name}`, JSON.stringify({ text, version, selected, done }));
    const isKept = store(history.done.slice(-200)) || store([]);
    if (!isKept && !this.#hasFailed) notifyError("the browser has no room for unsaved work; save before you leave");
    this.#hasFailed = !isKept;
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  #store(key, value) {
    try {
      localStorage.setItem(this.#prefix + key, value);
      return true;
    } catch {
      return false;
    }
  }
}
