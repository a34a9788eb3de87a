// All that the page knows of a game, or of a file with a recording, and what the user has chosen in it.

import { Breakpoints } from "./breakpoints.js";
import { Connection, Refusal } from "./connection.js";
import { download } from "./dom.js";
import { counterpart, Trees } from "./nodes.js";
import { notify, notifyError } from "./notices.js";
import { Recording } from "./recording.js";
import { readRecordings, writeRecordings } from "./recording-file.js";

/**
 * @import { AgentList, Command, ErrorGroup, SentMoment, Status, TreeCrowd, Update } from "./protocol.js"
 * @import { Moment } from "./recording.js"
 * @typedef {{time: number, moment?: Moment, step?: number}} Cursor
 * @typedef {"agents" | "age" | "failures" | "cost"} Heat
 */

const maxWatched = 8;
const keptStatuses = 120;

export class Session {
  trees = new Trees();
  /** @type {Map<number, Recording>} */
  recordings = new Map();
  /** @type {TreeCrowd[] | undefined} */
  crowd;
  /** @type {AgentList | undefined} */
  listed;
  /** @type {ErrorGroup[]} */
  errors = [];
  /** @type {Status[]} the latest last */
  statuses = [];
  /** When the latest of those came, in milliseconds. */
  heardAt = 0;
  /** The latest game time. */
  now = 0;
  /** The name of the file that is shown in place of the game. */
  fileName = "";
  /** Whether its system is that of a try, with one agent and no game. */
  isTry = false;

  /** The agent that is shown, or zero for the crowd. */
  agent = 0;
  /** The id of the tree whose crowd is shown. */
  crowdTree = "";
  /** The key of the selected node. */
  node = "";
  /** @type {Heat} */
  heat = "agents";
  /** @type {Cursor | undefined} where in the past the page is */
  cursor;
  breakpoints = new Breakpoints(this);
  /** @type {{agent: number, moment: Moment, step: number} | undefined} what has paused the game */
  hit;

  #run = "";
  #mustTellGame = false;

  /**
   * @param {() => void} changed
   * @param {(key: string) => void} reveal brings a node into view
   */
  constructor(changed, reveal) {
    this.changed = changed;
    this.reveal = reveal;
    this.connection = new Connection({
      onGreeting: (isNew) => this.#greeted(isNew),
      onUpdate: (update) => this.#apply(update),
      onState: changed,
    });
  }

  get status() {
    return this.statuses.at(-1);
  }

  get isLive() {
    return !this.fileName && this.connection.state === "open";
  }

  get canControl() {
    const { system, readOnly } = this.connection.greeting ?? {};
    return this.isLive && Boolean(system) && !readOnly && this.status !== undefined;
  }

  get recording() {
    return this.recordings.get(this.agent);
  }

  /** The moment of the shown agent that is shown. */
  get moment() {
    return this.cursor?.moment ?? this.recording?.momentAt(this.cursor?.time ?? Infinity);
  }

  /** The id of the tree that is shown. */
  get tree() {
    const { moment, cursor, recording } = this;
    if (!this.agent) return this.crowdTree;
    if (!moment || cursor?.step === undefined) return moment?.tree ?? "";
    // The frame in which an agent gets a new tree also has the last steps in the old one.
    const former = recording?.moments[recording.moments.lastIndexOf(moment) - 1]?.tree;
    const ofStep = this.trees.node(moment.steps[cursor.step]?.node)?.tree.id;
    return ofStep && ofStep === former ? ofStep : (moment.tree ?? "");
  }

  /** @param {string | undefined} tree */
  crowdOf(tree) {
    return this.crowd?.find((crowd) => crowd.tree === tree);
  }

  /**
   * Sends a command, and reports whether it was done. A refusal is shown to the user.
   * @param {Command} command
   */
  async command(command) {
    try {
      await this.connection.command(command);
      return true;
    } catch (error) {
      notifyError(error);
      return false;
    }
  }

  /** @param {"pause" | "resume" | "step"} what */
  control(what) {
    if (what !== "pause") this.moveCursor(undefined);
    return this.command({ do: what });
  }

  /** @param {number} agent zero for the crowd */
  show(agent) {
    if (!agent && this.crowdOf(this.tree)) this.crowdTree = this.tree;
    if (agent !== this.agent) this.cursor = this.cursor && { time: this.cursor.time };
    this.agent = agent;
    this.changed();
  }

  /** @param {number} agent */
  async watch(agent) {
    const old = this.recordings.get(agent);
    const isNew = !this.fileName && (!old || old.moments.at(-1)?.isGone);
    if (isNew && !old) this.#recordingOf(agent); // its first moment may come before the answer
    if (isNew && !(await this.command({ do: "watch", agent }))) {
      if (!old) this.recordings.delete(agent);
    } else if (this.recordings.has(agent)) {
      if (isNew) this.cursor = undefined;
      this.show(agent);
    }
    this.changed();
  }

  /** @param {number} agent */
  unwatch(agent) {
    if (this.agent === agent) this.show(0);
    this.recordings.delete(agent);
    this.#tell({ do: "unwatch", agent });
    this.breakpoints.removeFor(agent);
    this.changed();
  }

  /** @param {string} key */
  select(key) {
    if (key !== this.node) this.#tell({ do: "list", node: key });
    this.node = key;
    this.changed();
  }

  /**
   * Selects a node and brings it into view, in the crowd's view of its tree unless it is in the shown one.
   * @param {string} key
   */
  goTo(key) {
    const tree = this.trees.node(key)?.tree.id ?? "";
    if (tree !== this.tree && ![...(this.recording?.grafts.values() ?? [])].includes(tree) && this.crowdOf(tree)) {
      this.show(0);
      this.crowdTree = tree;
    }
    this.select(key);
    this.reveal(key);
  }

  /** @param {Heat} heat */
  setHeat(heat) {
    this.heat = heat;
    this.#tell({ do: "costs", on: heat === "cost" });
    this.changed();
  }

  /** @param {Cursor | undefined} cursor */
  moveCursor(cursor) {
    this.cursor = cursor;
    this.changed();
  }

  /** Returns a function that saves what has been recorded so far. */
  exporter() {
    const [trees, recordings, now] = [this.trees, [...this.recordings.values()], this.now];
    return () => download("recording.kaiware.json", writeRecordings(trees, recordings, now));
  }

  /** @param {File} file */
  async openFile(file) {
    const { trees, recordings, time } = await readRecordings(file).catch((error) => {
      throw new Error(`cannot open ${file.name}: ${error.message}`);
    });
    this.connection.close();
    this.#forget("A file has taken the game's place.");
    Object.assign(this, { trees, fileName: file.name, now: time, breakpoints: new Breakpoints(this) });
    this.recordings = new Map(recordings.map((recording) => [recording.agent, recording]));
    this.show(recordings[0].agent);
  }

  /** @param {string} [system] */
  connect(system) {
    this.#forget("The page has left that system.");
    Object.assign(this, { fileName: "", agent: 0, node: "", breakpoints: new Breakpoints(this) });
    this.recordings.clear();
    this.connection.open(system);
    this.changed();
  }

  /**
   * Empties the recordings, and offers what they had.
   * @param {string} reason
   */
  #restartRecordings(reason) {
    if (!this.fileName && [...this.recordings.values()].some(({ moments }) => moments.length > 1)) {
      notify(reason, { action: ["Export the earlier recording", this.exporter()] });
    }
    this.recordings = new Map([...this.recordings.keys()].map((agent) => [agent, new Recording(agent, this.trees)]));
    this.cursor = this.hit = undefined;
  }

  /** @param {string} reason */
  #forget(reason) {
    this.#restartRecordings(reason);
    Object.assign(this, { crowd: undefined, listed: undefined, errors: [], statuses: [], now: 0 });
  }

  /** @param {boolean} isNew */
  #greeted(isNew) {
    const run = this.connection.greeting?.run || this.#run; // there is none while the system is not attached
    if (run !== this.#run) this.#forget("The game has restarted.");
    else if (isNew) this.#markGap();
    if (isNew) Object.assign(this, { heardAt: performance.now(), hit: undefined });
    this.#run = run;
    this.#mustTellGame ||= isNew;
    this.changed();
  }

  /** Nothing is known of the time in which the link was cut. */
  #markGap() {
    for (const { agent, moments } of this.recordings.values()) {
      const { tree, version, isGone = !tree } = moments.at(-1) ?? {};
      if (!isGone) this.#record({ agent, version, tree, time: this.now, running: [], afterGap: true });
    }
  }

  /**
   * Sends a command that a new connection would repeat, so a failure only puts it off.
   * @param {Command} command
   */
  #tell(command) {
    if (!this.isLive) return;
    this.connection.command(command).catch(() => {
      this.#mustTellGame = true;
    });
  }

  /** The game knows nothing of a page that has just connected. */
  async #tellGame() {
    this.#mustTellGame = false;
    if (this.node) this.#tell({ do: "list", node: this.node });
    if (this.heat === "cost") this.#tell({ do: "costs", on: true });
    for (const [agent, { moments }] of this.recordings) {
      if (moments.at(-1)?.isGone) continue;
      await this.connection.command({ do: "watch", agent }).catch((error) => {
        const { tree, version } = moments.at(-1) ?? {};
        if (!(error instanceof Refusal && error.status === 404)) this.#mustTellGame = true;
        else this.#record({ agent, version, tree, time: this.now, isGone: true, running: [] });
      });
    }
    const breakpoints = this.breakpoints.all;
    if (breakpoints.length && this.canControl) this.#tell({ do: "break", breakpoints });
  }

  /** @param {Update} update */
  #apply({ trees = [], repeats = [], moments = [], status, crowd, listed, errors, hit, select }) {
    for (const tree of trees) this.trees.add(tree);
    const time = status?.time ?? moments[0]?.time ?? this.now;
    if (time < this.now) this.#rewind(time);
    this.now = time;
    for (const agent of [hit?.agent, select]) if (agent) this.#recordingOf(agent);
    for (const { agent, until } of repeats) this.recordings.get(agent)?.repeatUntil(until);
    for (const moment of moments) this.#record(moment);
    if (status) {
      this.statuses = [...this.statuses.slice(1 - keptStatuses), status];
      this.heardAt = performance.now();
      if (!status.isPaused || status.time !== this.hit?.moment.time) this.hit = undefined;
      if (this.#mustTellGame) this.#tellGame();
    }
    if (crowd) this.#setCrowd(crowd);
    this.listed = listed ?? this.listed;
    this.errors = errors ?? this.errors;
    if (select) this.show(select);
    if (hit) this.#land(hit.agent, hit.step);
    this.changed();
  }

  /**
   * Follows a restore that has set the game's clock back.
   * @param {number} time
   */
  #rewind(time) {
    const lastMoments = [...this.recordings.values()].flatMap(({ moments }) => moments.slice(-1));
    this.#restartRecordings("The game's clock has gone back.");
    for (const last of lastMoments) this.#record({ ...last, time, until: undefined, steps: [] }); // later ones build on it
  }

  /** @param {SentMoment} moment */
  #record(moment) {
    const { agent, version } = moment;
    const last = this.recordings.get(agent)?.moments.at(-1);
    if (last && last.version !== version) {
      notify(`#${agent} is another agent now.`, { action: ["Export the earlier recording", this.exporter()] });
      this.recordings.set(agent, new Recording(agent, this.trees));
      this.breakpoints.removeFor(agent);
    }
    this.recordings.get(agent)?.add(moment);
  }

  /** @param {number} agent */
  #recordingOf(agent) {
    if (this.recordings.has(agent)) return;
    const oldest = [...this.recordings.keys()].find((other) => other !== this.agent);
    if (oldest && this.recordings.size >= maxWatched) {
      notify(`The page watches ${maxWatched} agents at most, and has let go of #${oldest}.`);
      this.unwatch(oldest);
    }
    this.recordings.set(agent, new Recording(agent, this.trees));
  }

  /**
   * @param {number} agent
   * @param {number} step
   */
  #land(agent, step) {
    const moment = this.recordings.get(agent)?.moments.at(-1);
    if (!moment) return;
    this.show(agent);
    this.hit = { agent, moment, step };
    this.cursor = { time: moment.time, moment, step };
    this.select(moment.steps[step]?.node ?? "");
    this.reveal(this.node);
  }

  /**
   * Also moves what the user has chosen in a tree to the version that has replaced it.
   * @param {TreeCrowd[]} crowd
   */
  #setCrowd(crowd) {
    this.crowd = crowd;
    /** @param {string | undefined} id */
    const successor = (id) =>
      this.crowdOf(id) ?? crowd.find(({ tree }) => this.trees.tree(tree)?.name === this.trees.tree(id)?.name);
    /** @param {string} key */
    const carry = (key) => {
      const node = this.trees.node(key);
      const root = this.trees.nodesOf(successor(node?.tree.id)?.tree)[0];
      return node && root && root.tree !== node.tree ? (counterpart(node, root)?.key ?? "") : key;
    };
    this.crowdTree = (successor(this.crowdTree) ?? crowd[0])?.tree ?? "";
    if (!this.cursor) this.select(carry(this.node));
    this.breakpoints.move(carry);
  }
}
