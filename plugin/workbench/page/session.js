// All that the page knows of a game, or of a past recording, and what the user has chosen in it.

import { agentName } from "./agents.js";
import { Breakpoints } from "./breakpoints.js";
import { keepChoices, keptChoices } from "./choices.js";
import { Connection } from "./connection.js";
import { Hits } from "./hits.js";
import { Lineage } from "./lineage.js";
import { isPointingAtLiveList } from "./links.js";
import { Trees } from "./nodes.js";
import { notify, notifyError } from "./notices.js";
import { Watches } from "./watches.js";

/**
 * @import { AgentList, Command, ErrorGroup, Greeting, Status, TreeCrowd, Update } from "./protocol.js"
 * @import { Moment } from "./recording.js"
 * @import { Recorded } from "./recording-file.js"
 * @typedef {{time: number, moment?: Moment, step?: number}} Cursor
 * @typedef {"agents" | "age" | "failures" | "cost"} Heat
 */

const keptStatuses = 120;

export class Session {
  trees = new Trees();
  watches = new Watches(this);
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
  /** The name of the past recording that it shows. It is empty for a game. */
  pastName = "";
  /** The banner's text on why the recordings have begun again. It is empty once dismissed. */
  news = "";
  /** The file and the tree, if its system is that of a try, with one agent and no game. */
  tried = "";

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
  /** @type {Hits | undefined} what has paused the game */
  hits;

  #lineage = new Lineage(this.trees);
  /** @type {Pick<Update, "crowd" | "listed" | "errors">} the latest, which may not be shown yet */
  #lists = {};
  /** @type {Greeting | undefined} the latest from its system */
  #greeting;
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

  get isTry() {
    return this.tried !== "";
  }

  get isLive() {
    return this.connection.state === "open";
  }

  get canControl() {
    const { system, readOnly } = this.connection.greeting ?? {};
    return this.isLive && Boolean(system) && !readOnly && this.status !== undefined;
  }

  get recordings() {
    return this.watches.recordings;
  }

  get recording() {
    return this.recordings.get(this.agent);
  }

  /** The index of the shown agent's last moment up to the cursor, or -1. */
  get place() {
    const { cursor, recording } = this;
    if (!recording) return -1;
    return cursor?.moment ? recording.moments.lastIndexOf(cursor.moment) : recording.indexAt(cursor?.time ?? Infinity);
  }

  /** The moment that is shown. There is none for a time at which the agent was not recorded. */
  get moment() {
    const moment = this.recording?.moments[this.place];
    return moment?.isUnknown ? undefined : moment;
  }

  /** The id of the tree that is shown. */
  get tree() {
    const { moment, cursor, recording, place } = this;
    if (!this.agent) return this.crowdTree;
    if (!moment || cursor?.step === undefined) return recording?.moments[Math.max(place, 0)]?.tree ?? "";
    // The frame in which an agent gets a new tree also has the last steps in the old one.
    const former = recording?.moments[place - 1]?.tree;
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

  /**
   * Sends a command that a new connection would repeat, so a failure only puts it off.
   * @param {Command} command
   */
  async tell(command) {
    if (this.isLive) await this.connection.command(command).catch(() => this.#tellGameLater());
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

  /**
   * Shows an agent, and reports whether it could.
   * @param {number} agent
   */
  async watch(agent) {
    const isNew = !this.recordings.has(agent);
    if (isNew && this.pastName) notify(`Agent ${agentName(agent)} is not in this recording.`);
    const isWatched = this.pastName ? !isNew : await this.watches.watch(agent);
    if (isWatched && isNew && !this.recordings.get(agent)?.isGone) this.cursor = undefined;
    if (isWatched) this.show(agent);
    return isWatched;
  }

  /**
   * Shows the agent that has a number now.
   * @param {number} number
   */
  async watchNumber(number) {
    /** @type {number | void} */
    const agent = await this.connection.post("command", { do: "find", agent: number }).catch(notifyError);
    if (agent) await this.watch(agent);
  }

  /** @param {number} agent */
  unwatch(agent) {
    this.watches.close(agent);
    this.breakpoints.removeFor(agent);
    this.changed();
  }

  /** @param {string} key */
  select(key) {
    if (key !== this.node) this.tell({ do: "list", node: key });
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
    this.tell({ do: "costs", on: heat === "cost" });
    this.changed();
  }

  /** @param {Cursor | undefined} cursor */
  moveCursor(cursor) {
    this.cursor = cursor;
    this.changed();
  }

  /**
   * Makes a new session show a past recording.
   * @param {string} name
   * @param {Recorded} recorded
   */
  showPast(name, { trees, recordings, time }) {
    Object.assign(this, { trees, pastName: name, now: time });
    for (const recording of recordings) this.recordings.set(recording.agent, recording);
    this.show((recordings.find(({ moments }) => !moments.at(-1)?.isUnknown) ?? recordings[0]).agent);
  }

  /** @param {string} [system] */
  connect(system) {
    this.keepChoices();
    this.#forget([]);
    Object.assign(this, { trees: new Trees(), agent: 0, node: "", news: "", breakpoints: new Breakpoints(this) });
    this.#lineage = new Lineage(this.trees);
    this.#greeting = undefined;
    this.connection.open(system);
    this.changed();
  }

  keepChoices() {
    if (!this.#greeting) return;
    const breakpoints = this.breakpoints.all;
    const trees = [...new Set(breakpoints.flatMap(({ node }) => this.trees.node(node)?.tree ?? []))];
    // The next try of a tree has another system and another agent.
    const more = !this.isTry && { agent: this.agent, watched: this.watches.wanted, knownTrees: this.#lineage.known };
    keepChoices(this.tried || this.#greeting.system, { breakpoints, trees, ...more });
  }

  /** @param {string} system */
  #restoreChoices(system) {
    const { agent, watched, breakpoints, trees, knownTrees } = keptChoices(system);
    for (const tree of trees) this.trees.add(tree);
    this.#lineage.beginLink(knownTrees);
    this.watches.restart(watched);
    this.breakpoints.all = breakpoints;
    this.agent = agent;
  }

  /** @param {number[]} [watched] the agents to record from now on, if not the same */
  #forget(watched) {
    this.watches.restart(watched);
    this.#lists = {};
    Object.assign(this, { crowd: undefined, listed: undefined, errors: [], statuses: [], now: 0 });
    Object.assign(this, { cursor: undefined, hits: undefined });
  }

  /** @param {boolean} isNew whether this is the first greeting on a new link */
  #greeted(isNew) {
    const { greeting } = this.connection;
    if (isNew && greeting?.system) this.#beginLink(greeting);
    this.changed();
  }

  /** @param {Greeting} greeting */
  #beginLink(greeting) {
    const before = this.#greeting;
    this.#greeting = greeting;
    if (!before) {
      this.#restoreChoices(this.tried || greeting.system);
    } else if (greeting.run !== before.run) {
      this.#forget();
      this.news =
        greeting.process === before.process
          ? `The system "${greeting.system}" has begun anew.`
          : "The game has restarted.";
    }
    for (const recording of this.recordings.values()) recording.beginGap(this.now);
    this.#lineage.beginLink();
    Object.assign(this, { heardAt: performance.now(), hits: undefined });
    this.#tellGameLater();
  }

  #tellGameLater() {
    this.#mustTellGame = true;
  }

  /** The game knows nothing of a page that has just connected. */
  #tellGame() {
    this.#mustTellGame = false;
    if (this.node) this.tell({ do: "list", node: this.node });
    if (this.heat === "cost") this.tell({ do: "costs", on: true });
    if (this.breakpoints.all.length) this.breakpoints.tellGame();
    this.watches.tellGame().catch(() => this.#tellGameLater());
  }

  /** @param {Update} update */
  #apply(update) {
    const { trees = [], repeats = [], moments = [], status, crowd, hits = [], select } = update;
    for (const tree of trees) this.#lineage.add(tree);
    const time = status?.time ?? moments[0]?.time ?? this.now;
    if (time < this.now) this.#rewind();
    this.now = time;
    if (select) this.watches.adopt([select], { areFound: false });
    const found = hits.map(({ agent }) => agent);
    if (found.length) this.watches.adopt(found, { areFound: true });
    for (const { agent, until } of repeats) this.recordings.get(agent)?.repeatUntil(until);
    for (const moment of moments) this.watches.record(moment);
    if (status) this.#setStatus(status);
    // A try's agent is in no crowd until its first frame, in which its breakpoints must act already.
    const running = this.isTry && select ? [this.recordings.get(select)?.moments.at(-1)] : crowd;
    if (running)
      this.#followTrees(
        running.flatMap((of) => of?.tree ?? []),
        update.replaced ?? {},
      );
    this.#setLists(update);
    if (select) this.show(select);
    if (hits.length) {
      this.hits = new Hits(this, update);
      this.hits.goTo(0);
    }
    this.changed();
  }

  /** Follows a restore that has set the game's clock back. */
  #rewind() {
    this.watches.restart();
    Object.assign(this, { cursor: undefined, hits: undefined, news: "The game's clock has gone back." });
  }

  /** @param {Status} status */
  #setStatus(status) {
    this.statuses = [...this.statuses.slice(1 - keptStatuses), status];
    this.heardAt = performance.now();
    if (!status.isPaused || status.time !== this.hits?.current?.moment.time) this.hits = undefined;
    if (this.#mustTellGame) this.#tellGame();
  }

  /**
   * Moves what the user has chosen in a tree to the version that has replaced it.
   * @param {string[]} running the trees that have agents
   * @param {Record<string, string>} replaced
   */
  #followTrees(running, replaced) {
    const lineage = this.#lineage;
    lineage.follow(running, replaced);
    if (!this.cursor) this.select(lineage.carry(this.node));
    this.breakpoints.move((key) => lineage.carry(key));
  }

  /**
   * The lists stand still under the pointer, so that a click gets what it was aimed at.
   * @param {Update} update
   */
  #setLists({ crowd = this.#lists.crowd, listed = this.#lists.listed, errors = this.#lists.errors }) {
    this.#lists = { crowd, listed, errors };
    if (listed?.node !== this.listed?.node) this.listed = listed;
    if (isPointingAtLiveList()) return;
    Object.assign(this, { crowd, listed, errors: errors ?? [] });
    if (!crowd) return;
    const shown = this.crowdOf(this.#lineage.latest(this.crowdTree)) ?? this.crowdOf(this.crowdTree) ?? crowd[0];
    this.crowdTree = shown?.tree ?? "";
  }
}
