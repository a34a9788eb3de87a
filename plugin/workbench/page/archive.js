// The browser's store of recordings. Each is written there as it grows, so whatever ends one loses nothing.

import { Trees } from "./nodes.js";
import { notify, notifyError } from "./notices.js";
import { keyInterval, Recording } from "./recording.js";

/**
 * @import { TreeView } from "./protocol.js"
 * @import { Recorded } from "./recording-file.js"
 * @typedef {{id: string, system: string, began: number}} Take The recordings that share a clock. It began at that date.
 * @typedef {{id: string, take: Take, agent: number, from: number, to: number, bytes: number, written: number}} Entry
 */

export const maxArchiveBytes = 256 * 2 ** 20;
const writeMilliseconds = 1000;
/** A recording is kept in numbered blocks of keyInterval moments. The one before the first has its trees. */
const treesBlock = -1;

/** @type {Set<Writer>} */
const writers = new Set();
/** @type {Promise<IDBDatabase> | undefined} */
let database;
let hasFailed = false;
/** How much may be written before the limit is checked again. */
let uncheckedBytes = 0;

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {IDBTransactionMode} mode */
async function openStores(mode) {
  if (!database) {
    const request = indexedDB.open("kaiware recordings");
    request.onupgradeneeded = () => {
      request.result.createObjectStore("entries", { keyPath: "id" });
      request.result.createObjectStore("blocks");
    };
    database = resultOf(request);
  }
  const transaction = (await database).transaction(["entries", "blocks"], mode);
  return { transaction, entries: transaction.objectStore("entries"), blocks: transaction.objectStore("blocks") };
}

/** @param {string} id */
const blocksOf = (id) => IDBKeyRange.bound([id, treesBlock], [id, Infinity]);

function reportFailure() {
  if (!hasFailed) notifyError("the browser cannot keep recordings; export what you need before you leave");
  hasFailed = true;
}

/** Keeps one recording in the store until it is stopped. */
export class Writer {
  #id = String(Math.random());
  #recording;
  #take;
  #now;
  /** @type {Map<number, number>} the size of each block that has been written */
  #sizes = new Map();
  #written = { moments: 0, trees: 0, to: 0 };

  /**
   * @param {Recording} recording
   * @param {Take} take
   * @param {() => number} now gives the time up to which the recording goes
   */
  constructor(recording, take, now) {
    this.#recording = recording;
    this.#take = take;
    this.#now = now;
    writers.add(this);
    this.write(); // a page that is unloading could not open the store
  }

  stop() {
    writers.delete(this);
    this.write();
  }

  write() {
    return this.#writeUpTo(this.#now()).catch(reportFailure);
  }

  /**
   * It reads nothing before it commits, so that it also works while the page unloads.
   * @param {number} to
   */
  async #writeUpTo(to) {
    const { transaction, entries, blocks } = await openStores("readwrite");
    const { agent, moments, forgotten, usedTrees } = this.#recording;
    const [id, sizes, before] = [this.#id, this.#sizes, this.#written];
    const total = forgotten + moments.length;
    if (!moments.length || (total === before.moments && (to === before.to || this.#recording.isGone))) return;
    this.#written = { moments: total, trees: usedTrees.size, to };
    /** @type {(block: number, text: string) => void} */
    const put = (block, text) => {
      blocks.put(text, [id, block]);
      uncheckedBytes -= text.length - (sizes.get(block) ?? 0);
      sizes.set(block, text.length);
    };
    if (!before.moments || usedTrees.size > before.trees) put(treesBlock, JSON.stringify([...usedTrees]));
    const first = forgotten / keyInterval;
    for (let block = first - 1; block > treesBlock && sizes.delete(block); block--) blocks.delete([id, block]);
    for (
      let block = Math.max(Math.ceil(before.moments / keyInterval) - 1, first);
      block * keyInterval < total;
      block++
    ) {
      const from = block * keyInterval - forgotten;
      put(block, JSON.stringify(this.#recording.sent(from, from + keyInterval)));
    }
    const bytes = [...sizes.values()].reduce((sum, size) => sum + size, 0);
    entries.put({ id, take: this.#take, agent, from: moments[0].time, to, bytes, written: Date.now() });
    const treesKept = resultOf(blocks.count([id, treesBlock]));
    transaction.onabort = reportFailure;
    transaction.commit();
    if (!(await treesKept)) this.#written = { moments: 0, trees: 0, to: 0 }; // another tab has deleted it
  }

  /** @param {Entry} entry */
  writes(entry) {
    return entry.id === this.#id;
  }
}

const writeAll = () => Promise.all([...writers].map((writer) => writer.write()));

/** @param {Entry} entry */
export const isBeingRecorded = (entry) => [...writers].some((writer) => writer.writes(entry));

/**
 * Returns what is in the store, the oldest first.
 * @returns {Promise<Entry[]>}
 */
export async function listEntries() {
  await writeAll();
  const all = await resultOf((await openStores("readonly")).entries.getAll());
  return all.sort((a, b) => a.written - b.written);
}

/** @param {Entry[]} doomed */
export async function deleteEntries(doomed) {
  const { entries, blocks } = await openStores("readwrite");
  for (const { id } of doomed) {
    entries.delete(id);
    blocks.delete(blocksOf(id));
  }
}

/**
 * Reads some entries of one take. Those of one agent become one recording, with gaps.
 * @param {Entry[]} entries
 * @returns {Promise<Recorded>}
 */
export async function readEntries(entries, trees = new Trees()) {
  const { blocks } = await openStores("readonly");
  const time = Math.max(...entries.map(({ to }) => to));
  /** @type {Map<number, Recording>} */
  const recordings = new Map();
  for (const { id, agent, to } of entries.toSorted((a, b) => a.from - b.from)) {
    /** @type {string[]} */
    const [views, ...texts] = await resultOf(blocks.getAll(blocksOf(id)));
    if (!texts.length) throw new Error("the recording has been deleted");
    for (const view of /** @type {TreeView[]} */ (JSON.parse(views))) trees.add(view);
    const recording = recordings.get(agent) ?? new Recording(agent, trees);
    for (const text of texts) for (const moment of JSON.parse(text)) recording.add(moment);
    if (to < time) recording.beginGap(to);
    recordings.set(agent, recording);
  }
  return { time, trees, recordings: [...recordings.values()] };
}

async function keepWithinLimit() {
  uncheckedBytes = 2 ** 20;
  const entries = await listEntries();
  let excess = entries.reduce((sum, { bytes }) => sum + bytes, -maxArchiveBytes);
  const doomed = [];
  for (const entry of entries) {
    if (excess <= 0 || isBeingRecorded(entry)) continue;
    doomed.push(entry);
    excess -= entry.bytes;
  }
  if (!doomed.length) return;
  await deleteEntries(doomed);
  notify(`Recordings have reached their limit of ${maxArchiveBytes / 2 ** 20} MiB, so the oldest have been deleted.`);
}

// A browser may drop what a page begins to write as it goes, so the writing begins at the first sign.
for (const type of ["beforeunload", "visibilitychange", "pagehide"]) addEventListener(type, () => void writeAll());
setInterval(() => (uncheckedBytes < 0 ? keepWithinLimit().catch(reportFailure) : writeAll()), writeMilliseconds);
