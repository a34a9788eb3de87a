// What the loader says of the open files: their problems, and the nodes and names that they may use.

import { ignoreIfGone } from "../connection.js";
import { notifyError } from "../notices.js";

/**
 * @import { Connection } from "../connection.js"
 * @import { OpenFile } from "./open-file.js"
 * @import { Name, NodeInfo, Problem, Report } from "./protocol.js"
 * @import { Workspace } from "./workspace.js"
 */

const delayMilliseconds = 80;

export class Checker {
  /** @type {Report} the latest */
  report = { problems: [], nodes: [], names: [] };

  #connection;
  #workspace;
  /** @type {Map<string, NodeInfo>} */
  #kinds = new Map();
  /** @type {Map<string, number>} how many elements each open file had for the report */
  #checkedSizes = new Map();
  #checks = 0;

  /**
   * @param {Connection} connection
   * @param {Workspace} workspace
   */
  constructor(connection, workspace) {
    this.#connection = connection;
    this.#workspace = workspace;
  }

  /** The IDs of the other files' trees that the shown file can call. */
  get treesElsewhere() {
    const isElsewhere = (/** @type {Name} */ { kind, type }) => kind === "Tree" && type !== this.#workspace.file?.name;
    return this.report.names.filter(isElsewhere).map(({ name }) => name);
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

  /** A check takes longer than an edit, and so goes beside the workspace's queue. Only the latest counts. */
  checkSoon() {
    const check = ++this.#checks;
    setTimeout(async () => {
      const { file, opened } = this.#workspace;
      if (check !== this.#checks || !file) return;
      const files = [...opened.values()];
      const drafts = this.#workspace.unsavedTexts;
      /** @type {Report | void} */
      const report = await this.#connection
        .post("check", { name: file.name, drafts })
        .catch(ignoreIfGone)
        .catch(notifyError);
      if (!report || check !== this.#checks) return;
      this.report = report;
      this.#kinds = new Map(report.nodes.map((kind) => [kind.name, kind]));
      this.#checkedSizes = new Map(files.map(({ name, nodes }) => [name, nodes.length]));
      this.#workspace.changed();
    }, delayMilliseconds);
  }
}
