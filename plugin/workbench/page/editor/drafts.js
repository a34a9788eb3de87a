// Unsaved work, which the browser keeps through a reload of the page and a restart of the game.
//
// Each page writes only drafts of its own, so two tabs on one file cannot overwrite each other's. A page that
// opens a file takes over a draft that a closed page has left of it. A page that crashes cannot say that it is
// closed, and only its lock tells. Over plain HTTP there are no locks, so the user is asked.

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

const isReloaded = () =>
  performance.getEntriesByType("navigation").some((entry) => "type" in entry && entry.type === "reload");

export class Drafts {
  #prefix;
  #page = String(Math.random());
  /** The page that this tab had before it was reloaded. A new tab may begin with a copy of another's storage. */
  #formerPage = isReloaded() ? sessionStorage.getItem("kaiware page") : null;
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
    const locks = await navigator.locks?.query();
    const isOwn = (/** @type {Draft} */ draft) => Number(draft.page === this.#formerPage);
    const hasGone = (/** @type {string} */ page) =>
      locks ? !locks.held?.some(({ name }) => name === page) : page === this.#formerPage;
    return this.#all()
      .filter(({ page, isClosed }) => isClosed || (page !== this.#page && hasGone(page)))
      .sort((a, b) => isOwn(b) - isOwn(a) || b.time - a.time);
  }

  /** Returns the drafts of other pages, where the browser cannot tell whether those are open or have crashed. */
  inDoubt() {
    return navigator.locks ? [] : this.#all().filter(({ page, isClosed }) => !isClosed && page !== this.#page);
  }

  /**
   * Makes a draft one that is left behind, and reports whether it is still there.
   * @param {Draft} draft
   */
  release(draft) {
    const latest = this.#all().find(({ name, page }) => name === draft.name && page === draft.page);
    return latest !== undefined && this.#store(this.#keyOf(draft), JSON.stringify({ ...latest, isClosed: true }));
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

  /** @returns {Draft[]} */
  #all() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(`${this.#prefix}draft `))
      .flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"));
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
