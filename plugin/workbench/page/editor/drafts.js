// Unsaved work, which the browser keeps through a reload of the page and a restart of the game.
//
// Each page writes only drafts of its own, so two tabs on one file cannot overwrite each other's. A page that
// opens a file takes over a draft that a closed page has left of it.

import { notifyError } from "../notices.js";

/**
 * @import { Edit } from "./history.js"
 * @import { OpenFile } from "./open-file.js"
 * @import { Change } from "./protocol.js"
 */

/**
 * @typedef {object} Draft
 * @property {string} name
 * @property {string} page that has written it
 * @property {boolean} isClosed whether that was going, and so may not have let go of its lock yet
 * @property {number} time
 * @property {string} text
 * @property {Change[]} typed
 * @property {string} version
 * @property {number} selected
 * @property {Edit[]} done
 */

export class Drafts {
  #prefix;
  #page = String(Math.random());
  /** The page that this tab had before it was reloaded. */
  #formerPage = sessionStorage.getItem("kaiware page");
  #hasFailed = false;

  /** @param {string} folder its id */
  constructor(folder) {
    this.#prefix = `kaiware ${folder} `;
    sessionStorage.setItem("kaiware page", this.#page);
    navigator.locks?.request(this.#page, () => new Promise(() => {})); // held for as long as the page is open
  }

  /** The name of the file that was shown last. */
  get shown() {
    return localStorage.getItem(`${this.#prefix}shown`) ?? "";
  }

  set shown(name) {
    this.#store(`${this.#prefix}shown`, name);
  }

  /**
   * Returns those of pages that have gone: this tab's first, and then the latest.
   * @returns {Promise<Draft[]>}
   */
  async leftBehind() {
    const { held = [] } = (await navigator.locks?.query()) ?? {};
    const isOwn = (/** @type {Draft} */ draft) => Number(draft.page === this.#formerPage);
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(`${this.#prefix}draft `))
      .map((key) => JSON.parse(localStorage.getItem(key) ?? ""))
      .filter(({ page, isClosed }) => isClosed || (page !== this.#page && !held.some(({ name }) => name === page)))
      .sort((a, b) => isOwn(b) - isOwn(a) || b.time - a.time);
  }

  /** @param {{name: string, page: string}} draft */
  remove(draft) {
    localStorage.removeItem(this.#keyOf(draft));
  }

  /** @param {OpenFile} file */
  keep({ name, text, typed, version, selected, history, isUnsaved }, isClosed = false) {
    const draft = {
      name,
      page: this.#page,
      isClosed,
      time: Date.now(),
      text,
      typed: [...typed.values()],
      version,
      selected,
    };
    if (!isUnsaved && !typed.size) return this.remove(draft);
    const store = (/** @type {Edit[]} */ done) => this.#store(this.#keyOf(draft), JSON.stringify({ ...draft, done }));
    const isKept = store(history.done.slice(-200)) || store([]);
    if (!isKept && !this.#hasFailed) notifyError("the browser has no room for unsaved work; save before you leave");
    this.#hasFailed = !isKept;
  }

  /** @param {{name: string, page: string}} draft */
  #keyOf({ name, page }) {
    return `${this.#prefix}draft ${page} ${name}`;
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  #store(key, value) {
    try {
      localStorage.setItem(key, value);
      return true;
    } catch {
      return false;
    }
  }
}
