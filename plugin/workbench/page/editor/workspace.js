// The folder that is being edited: its open files, and all that is asked of the workbench about them.

import { ignoreIfGone } from "../connection.js";
import { notify, notifyError } from "../notices.js";
import { Checker } from "./checker.js";
import { Drafts } from "./drafts.js";
import { fieldKey, OpenFile } from "./open-file.js";

/**
 * @import { Connection } from "../connection.js"
 * @import { Draft } from "./drafts.js"
 * @import { Edit } from "./history.js"
 * @import { EditNode } from "./open-file.js"
 * @import { Change, FileSummary, OpenedFile, Outline, SaveResult } from "./protocol.js"
 * @typedef {Pick<Edit, "field" | "isFromDisk">} Origin
 */

const retryMilliseconds = 300;

export class Workspace {
  /** @type {FileSummary[] | undefined} */
  files;
  /** @type {Map<string, OpenFile>} */
  opened = new Map();
  /** @type {OpenFile | undefined} the one that is shown */
  file;
  /** @type {(SaveResult & {file: OpenFile, text: string, keep?: string}) | undefined} the latest */
  saved;
  /** @type {Draft[]} of other tabs, which may be open or have crashed */
  draftsInDoubt = [];

  #connection;
  #drafts;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** The field whose edit is the last in the queue, and has not begun. */
  #queuedField = "";
  #waitsForWorkbench = false;

  /**
   * @param {Connection} connection
   * @param {string} folder its id
   * @param {() => void} changed
   */
  constructor(connection, folder, changed) {
    this.#connection = connection;
    this.#drafts = new Drafts(folder);
    this.checker = new Checker(connection, this);
    this.folder = folder;
    this.changed = changed;
    addEventListener("pagehide", () => {
      for (const file of this.opened.values()) this.#drafts.keep(file, true);
    });
    addEventListener("beforeunload", (event) => this.#waitsForWorkbench && event.preventDefault());
  }

  get canEdit() {
    return this.file !== undefined && !this.file.readOnly && !this.file.broken;
  }

  /** By the name of the file. */
  get unsavedTexts() {
    const unsaved = [...this.opened.values()].filter(({ isUnsaved }) => isUnsaved);
    return Object.fromEntries(unsaved.map(({ name, text }) => [name, text]));
  }

  /**
   * Runs a job after those before it, so that each sees what they have done. Its error is shown to the user.
   * @template T
   * @param {() => Promise<T>} job
   */
  enqueue(job) {
    this.#queuedField = "";
    const result = this.#queue.then(job).catch(notifyError).finally(this.changed);
    this.#queue = result;
    return result;
  }

  /** Lists the files, and notices those that have changed on disk. The first time, it also opens one. */
  refresh() {
    return this.enqueue(async () => {
      /** @type {FileSummary[] | undefined} */
      const files = await this.#connection.post("files", {}).catch(ignoreIfGone);
      if (!files) return;
      const hasChanged = JSON.stringify(files) !== JSON.stringify(this.files);
      this.files = files;
      this.draftsInDoubt = this.#drafts.inDoubt();
      for (const file of this.opened.values()) {
        file.versionOnDisk = files.find(({ name }) => name === file.name)?.version ?? "";
        if (!file.versionOnDisk || file.versionOnDisk === file.version || file.isUnsaved || file.typed.size) continue;
        await this.#followDisk(file);
      }
      if (hasChanged) this.checker.checkSoon();
      if (this.file) return;
      for (const { name } of await this.#drafts.leftBehind()) await this.#open(name).catch(notifyError);
      const known = [...this.opened.values(), ...files];
      const first = known.find(({ name }) => name === this.#drafts.shown) ?? known.find(({ trees }) => trees.length);
      if (first) await this.#show(first.name);
    });
  }

  /**
   * @param {string} name
   * @param {(file: OpenFile) => EditNode | undefined} [pick] the node to select there
   */
  show(name, pick) {
    return this.enqueue(async () => {
      const file = await this.#show(name);
      file.selected = pick?.(file)?.index ?? file.selected;
    });
  }

  /** @param {number} element */
  select(element) {
    this.file?.history.endTyping();
    if (this.file) this.file.selected = element;
    this.changed();
  }

  /**
   * Makes some changes as one edit, and reports whether it did.
   * @param {(node: EditNode, file: OpenFile) => Change[] | undefined} plan is given the selection when it is its turn
   * @param {{keepsSelection?: boolean, field?: string}} [options]
   */
  edit(plan, { keepsSelection = false, field } = {}) {
    const { file } = this;
    // What is typed can be seen, and so may wait for the workbench. Commands would be given blind.
    if (!field && this.#connection.state !== "open") {
      notifyError("the workbench is gone, so only fields can be changed until it is back");
      return Promise.resolve(false);
    }
    return this.enqueue(async () => {
      if (file?.readOnly) throw new Error(file.readOnly);
      const changes = file?.node && plan(file.node, file);
      if (!file || !changes?.length) return false;
      try {
        const outline = await this.#outlineOf(file.text, changes);
        this.#take(file, outline, keepsSelection ? file.selected : outline.element, { field });
        return true;
      } catch (error) {
        file.revision++;
        throw error;
      } finally {
        if (field && file.typed.get(field) === changes[0]) file.typed.delete(field); // unless more has been typed
        this.#edited(file);
      }
    });
  }

  /**
   * Gives an attribute what is in its field.
   * @param {number} element
   * @param {string} name
   * @param {string | undefined} value undefined takes it out
   */
  type(element, name, value) {
    const { file } = this;
    const field = fieldKey(element, name);
    if (!file) return;
    file.typed.set(field, { do: value === undefined ? "unset" : "set", element, name, value });
    if (this.#waitsForWorkbench) this.#drafts.keep(file);
    if (this.#queuedField === field) return; // that edit will take the latest value
    const plan = () => {
      if (this.#queuedField === field) this.#queuedField = "";
      const latest = file.typed.get(field);
      return latest && [latest];
    };
    this.edit(plan, { keepsSelection: true, field });
    this.#queuedField = field;
  }

  /**
   * Keeps the name that is being typed for a tree or a state. References follow a name, so half of one must not
   * count: it waits for confirmName.
   * @param {number} element
   * @param {string} value
   */
  typeName(element, value) {
    if (!this.file) return;
    this.file.typed.set(fieldKey(element, "name"), { do: "name", element, value, taken: this.checker.treesElsewhere });
    this.#drafts.keep(this.file);
  }

  /** Puts a name that has been typed into the text. */
  confirmName() {
    for (const [field, change] of this.file?.typed ?? []) {
      if (change.do !== "name") continue;
      /** @type {(node: EditNode, file: OpenFile) => Change[]} */
      const plan = (_, { typed }) => (typed.get(field) === change ? [change] : []); // it may be confirmed twice
      this.edit(plan, { keepsSelection: true, field });
    }
  }

  /** @param {"undo" | "redo"} direction */
  undoOrRedo(direction) {
    const { file } = this;
    return this.enqueue(async () => {
      const version = file?.history.peek(file.text, direction);
      if (!file || !version) return;
      file.show(await this.#outlineOf(version.text), version.selected);
      version.take();
      file.revision++;
      if (version.isFromDisk && direction === "undo") notify("That has undone a change that was made on disk.");
      this.#edited(file);
    });
  }

  /** Goes back to the file on disk, as an edit that can be undone. */
  revert() {
    const { file } = this;
    return this.enqueue(async () => file && this.#reload(file));
  }

  /** @param {"mine" | "theirs"} [keep] which version the file is to have, if it has changed on disk */
  save(keep) {
    const { file } = this;
    this.confirmName();
    return this.enqueue(async () => {
      if (!file || (keep && file.version === file.versionOnDisk)) return; // a version has been chosen already
      const { name, text, version } = file;
      /** @type {SaveResult} */
      const result = await this.#connection.post("save", { name, text, version, keep });
      file.versionOnDisk = result.version;
      if (result.isConflict && !file.isUnsaved) return this.#followDisk(file); // there is nothing to choose between
      if (result.isConflict) throw new Error(`${name} has changed on disk, and is not saved; choose a version below`);
      if (keep === "theirs") await this.#reload(file, { isFromDisk: true });
      else Object.assign(file, { version: result.version, savedText: text });
      file.history.endTyping();
      this.saved = { ...result, file, text: file.text, keep };
      this.#edited(file);
    });
  }

  /**
   * Makes a file, and shows it.
   * @param {string} name
   * @param {Change[]} changes that fill its root
   */
  create(name, changes) {
    return this.enqueue(async () => {
      const empty = '<?xml version="1.0" encoding="UTF-8"?>\n<root BTCPP_format="4">\n</root>\n';
      const { text } = await this.#outlineOf(empty, changes);
      /** @type {SaveResult} */
      const { isConflict } = await this.#connection.post("save", { name, text });
      if (isConflict) throw new Error(`there is a file ${name} already`);
      this.files = await this.#connection.post("files", {});
      await this.#show(name);
    });
  }

  /** @param {Draft} draft one of draftsInDoubt */
  takeOver(draft) {
    return this.enqueue(async () => {
      if (this.opened.get(draft.name)?.isUnsaved || !this.#drafts.release(draft)) return;
      this.opened.delete(draft.name);
      await this.#show(draft.name);
      this.draftsInDoubt = this.#drafts.inDoubt();
    });
  }

  /** @param {string} name */
  async #show(name) {
    this.file = await this.#open(name);
    this.#drafts.shown = name;
    this.checker.checkSoon();
    return this.file;
  }

  /** @param {string} name */
  async #open(name) {
    const known = this.opened.get(name);
    if (known) return known;
    const [draft, another] = (await this.#drafts.leftBehind()).filter((other) => other.name === name);
    const isDeleted = draft && !this.files?.some((file) => file.name === name);
    /** @type {OpenedFile} */
    const opened = isDeleted
      ? { text: "", elements: [], element: 0, version: "" }
      : await this.#connection.post("open", { name });
    const file = new OpenFile(name, opened);
    if (draft && draft.text !== opened.text) {
      file.show(await this.#outlineOf(draft.text), draft.selected);
      if (draft.version !== file.version) Object.assign(file, { version: draft.version, savedText: undefined });
      file.history.done = draft.done;
    }
    for (const change of draft?.typed ?? []) {
      const outline = await this.#outlineOf(file.text, [change]).catch(notifyError); // a name may be refused
      if (outline) this.#take(file, outline, draft.selected);
    }
    if (draft) this.#drafts.remove(draft);
    if (another) notify(`Another tab has left unsaved work on ${name}. To see it, save or revert this, and reload.`);
    this.#drafts.keep(file);
    this.opened.set(name, file);
    return file;
  }

  /** @param {OpenFile} file that has no unsaved work, and has changed on disk */
  async #followDisk(file) {
    await this.#reload(file, { isFromDisk: true });
    notify(`${file.name} has changed on disk, and is shown as it is now.`);
  }

  /**
   * Takes what is on disk, as an edit that can be undone.
   * @param {OpenFile} file
   * @param {Origin} [origin]
   */
  async #reload(file, origin) {
    /** @type {OpenedFile} */
    const opened = await this.#connection.post("open", { name: file.name });
    const { version, text, readOnly = "" } = opened;
    Object.assign(file, { version, versionOnDisk: version, savedText: text, readOnly, revision: file.revision + 1 });
    this.#take(file, opened, opened.elements.length === file.nodes.length ? file.selected : -1, origin);
    this.#edited(file);
  }

  /**
   * Waits for a workbench that is gone, so that an edit under way is not lost.
   * @param {string} text
   * @param {Change[]} [changes]
   * @returns {Promise<Outline>}
   */
  async #outlineOf(text, changes) {
    for (;;) {
      this.#waitsForWorkbench = false;
      /** @type {Outline | undefined} */
      const outline = await this.#connection.post("change", { text, changes }).catch(ignoreIfGone);
      if (outline) return outline;
      this.#waitsForWorkbench = true;
      await new Promise((resolve) => setTimeout(resolve, retryMilliseconds));
    }
  }

  /**
   * @param {OpenFile} file
   * @param {Outline} outline
   * @param {number} selected
   * @param {Origin} [origin]
   */
  #take(file, outline, selected, origin) {
    if (outline.text === file.text) return;
    const before = { text: file.text, selected: file.selected };
    file.show(outline, selected);
    file.history.add(before, file, origin);
  }

  /** @param {OpenFile} file */
  #edited(file) {
    this.#drafts.keep(file);
    this.checker.checkSoon();
  }
}
