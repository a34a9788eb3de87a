// The folder that is being edited: its open files, and all that is asked of the workbench about them.

import { notifyError } from "../notices.js";
import { Drafts } from "./drafts.js";
import { OpenFile } from "./open-file.js";

/**
 * @import { Connection } from "../connection.js"
 * @import { EditNode } from "./open-file.js"
 * @import { Change, FileSummary, NodeInfo, OpenedFile, Outline, Problem, Report, SaveResult } from "./protocol.js"
 */

const checkDelayMilliseconds = 80;

export class Workspace {
  /** @type {FileSummary[] | undefined} */
  files;
  /** @type {Map<string, OpenFile>} */
  opened = new Map();
  /** @type {OpenFile | undefined} the one that is shown */
  file;
  /** @type {Report} the latest */
  report = { problems: [], nodes: [], names: [] };
  /** @type {(SaveResult & {file: OpenFile, text: string}) | undefined} the latest */
  saved;

  #connection;
  #drafts;
  /** @type {Map<string, NodeInfo>} */
  #kinds = new Map();
  /** @type {Map<string, number>} how many elements each open file had for the report */
  #checkedSizes = new Map();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {{field: string, change: Change} | undefined} what has been typed, and waits in the queue */
  #typed;
  #checks = 0;

  /**
   * @param {Connection} connection
   * @param {string} folder its id
   * @param {() => void} changed
   */
  constructor(connection, folder, changed) {
    this.#connection = connection;
    this.#drafts = new Drafts(folder);
    this.folder = folder;
    this.changed = changed;
  }

  get canEdit() {
    return this.file !== undefined && !this.file.readOnly && !this.file.broken;
  }

  /** @param {string | undefined} name */
  kindOf(name) {
    return this.#kinds.get(name ?? "");
  }

  /**
   * Returns the problems of one file, unless its elements have moved since the check.
   * @param {OpenFile} file
   * @returns {Problem[]}
   */
  problemsIn({ name, nodes }) {
    if (this.#checkedSizes.get(name) !== nodes.length) return [];
    return (this.report.problems ?? []).filter((problem) => problem.file === name);
  }

  /**
   * Runs a job after those before it, so that each sees what they have done. Its error is shown to the user.
   * @template T
   * @param {() => Promise<T>} job
   */
  enqueue(job) {
    this.#typed = undefined;
    const result = this.#queue.then(job).catch(notifyError).finally(this.changed);
    this.#queue = result;
    return result;
  }

  /** Lists the files, and notices those that have changed on disk. The first time, it also opens one. */
  refresh() {
    return this.enqueue(async () => {
      /** @type {FileSummary[]} */
      const files = await this.#connection.post("files", {});
      const hasChanged = JSON.stringify(files) !== JSON.stringify(this.files);
      this.files = files;
      for (const file of this.opened.values()) {
        file.versionOnDisk = files.find(({ name }) => name === file.name)?.version ?? "";
        if (file.versionOnDisk && file.versionOnDisk !== file.version && !file.isUnsaved) await this.#reload(file);
      }
      if (hasChanged) this.#checkSoon();
      if (this.file) return;
      for (const name of this.#drafts.names()) await this.#open(name);
      const first = files.find(({ name }) => name === this.#drafts.shown) ?? files.find(({ trees }) => trees.length);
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
    return this.enqueue(async () => {
      if (file?.readOnly) throw new Error(file.readOnly);
      const changes = file?.node && plan(file.node, file);
      if (!file || !changes?.length) return false;
      /** @type {Outline} */
      const outline = await this.#connection.post("change", { text: file.text, changes });
      this.#take(file, outline, keepsSelection ? file.selected : outline.element, field);
      return true;
    });
  }

  /**
   * Gives an attribute what is in its field. An empty one is taken out.
   * @param {number} element
   * @param {string} name
   * @param {string} value
   */
  type(element, name, value) {
    /** @type {{field: string, change: Change}} */
    const typed = { field: `${element} ${name}`, change: { do: value ? "set" : "unset", element, name, value } };
    if (this.#typed?.field === typed.field) return void Object.assign(this.#typed, typed);
    const plan = () => {
      if (this.#typed === typed) this.#typed = undefined;
      return [typed.change];
    };
    this.edit(plan, { keepsSelection: true, field: typed.field });
    this.#typed = typed;
  }

  /** @param {"undo" | "redo"} direction */
  travel(direction) {
    const { file } = this;
    return this.enqueue(async () => {
      const version = file?.history.peek(file.text, direction);
      if (!file || !version) return;
      file.show(await this.#outlineOf(version.text), version.selected);
      version.take();
      this.#edited(file);
    });
  }

  /** @param {"mine" | "theirs"} [keep] which version the file is to have, if it has changed on disk */
  save(keep) {
    const { file } = this;
    return this.enqueue(async () => {
      if (!file) return;
      const { name, text, version } = file;
      /** @type {SaveResult} */
      const result = await this.#connection.post("save", { name, text, version, keep });
      file.versionOnDisk = result.version;
      if (result.isConflict) throw new Error(`${name} has changed on disk, and is not saved; choose a version below`);
      if (keep === "theirs") await this.#reload(file);
      else Object.assign(file, { version: result.version, savedText: text });
      file.history.endTyping();
      this.saved = { ...result, file, text: file.text };
      this.#edited(file);
    });
  }

  /**
   * Makes a file with one empty tree, and shows it.
   * @param {string} name
   * @param {string} id
   */
  create(name, id) {
    return this.enqueue(async () => {
      const changes = [{ do: "insert", node: { name: "BehaviorTree", attributes: [{ name: "ID", value: id }] } }];
      const empty = '<?xml version="1.0" encoding="UTF-8"?>\n<root BTCPP_format="4">\n</root>\n';
      /** @type {Outline} */
      const { text } = await this.#connection.post("change", { text: empty, changes });
      /** @type {SaveResult} */
      const { isConflict } = await this.#connection.post("save", { name, text });
      if (isConflict) throw new Error(`there is a file ${name} already`);
      this.files = await this.#connection.post("files", {});
      await this.#show(name);
    });
  }

  /** @param {string} name */
  async #show(name) {
    this.file = await this.#open(name);
    this.#drafts.shown = name;
    this.#checkSoon();
    return this.file;
  }

  /** @param {string} name */
  async #open(name) {
    const known = this.opened.get(name);
    if (known) return known;
    const draft = this.#drafts.get(name);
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
    this.opened.set(name, file);
    return file;
  }

  /**
   * Takes what is on disk, as an edit that can be undone.
   * @param {OpenFile} file
   */
  async #reload(file) {
    /** @type {OpenedFile} */
    const opened = await this.#connection.post("open", { name: file.name });
    const { version, text, readOnly = "" } = opened;
    Object.assign(file, { version, versionOnDisk: version, savedText: text, readOnly });
    this.#take(file, opened, opened.elements.length === file.nodes.length ? file.selected : -1);
  }

  /**
   * @param {string} text
   * @returns {Promise<Outline>}
   */
  #outlineOf(text) {
    return this.#connection.post("change", { text });
  }

  /**
   * @param {OpenFile} file
   * @param {Outline} outline
   * @param {number} selected
   * @param {string} [field]
   */
  #take(file, outline, selected, field) {
    if (outline.text === file.text) return;
    const before = { text: file.text, selected: file.selected };
    file.show(outline, selected);
    file.history.add(before, file, field);
    this.#edited(file);
  }

  /** @param {OpenFile} file */
  #edited(file) {
    this.#drafts.keep(file);
    this.#checkSoon();
  }

  /** A check takes longer than an edit, and so goes beside the queue. Only the latest counts. */
  #checkSoon() {
    const check = ++this.#checks;
    setTimeout(async () => {
      if (check !== this.#checks || !this.file) return;
      const files = [...this.opened.values()];
      const drafts = Object.fromEntries(files.filter((file) => file.isUnsaved).map(({ name, text }) => [name, text]));
      /** @type {Report | void} */
      const report = await this.#connection.post("check", { name: this.file.name, drafts }).catch(notifyError);
      if (!report || check !== this.#checks) return;
      this.report = report;
      this.#kinds = new Map(report.nodes.map((kind) => [kind.name, kind]));
      this.#checkedSizes = new Map(files.map(({ name, nodes }) => [name, nodes.length]));
      this.changed();
    }, checkDelayMilliseconds);
  }
}
