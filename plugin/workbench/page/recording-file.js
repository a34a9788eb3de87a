// Recordings as files.

import { agentOf } from "./agents.js";
import { download } from "./dom.js";
import { Trees } from "./nodes.js";
import { Recording } from "./recording.js";

/**
 * @import { SentMoment, TreeView } from "./protocol.js"
 * @typedef {{format: string, version: number, time: number, trees: TreeView[], agents: SentMoment[][]}} RecordingFile
 * @typedef {{time: number, trees: Trees, recordings: Recording[]}} Recorded Some recordings, and the time of their end.
 */

const format = "kaiware recording";
const version = 2;
const maxBytes = 400 * 2 ** 20;

/** @param {Omit<Recorded, "trees">} recorded */
export function exportRecordings({ time, recordings }) {
  const trees = [...new Set(recordings.flatMap(({ usedTrees }) => [...usedTrees]))];
  const agents = recordings.map((recording) => recording.sent()).filter((moments) => moments.length > 0);
  download("recording.kaiware.json", JSON.stringify({ format, version, time, trees, agents }));
}

/** @param {Blob} blob */
export async function readRecordings(blob) {
  if (blob.size > maxBytes) throw new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
  /** @type {RecordingFile | null} */
  const file = JSON.parse(await blob.text());
  if (file?.format !== format) throw new Error("it is no recording from a workbench");
  if (file.version !== 1 && file.version !== version) {
    throw new Error(`it has version ${file.version}, and this workbench reads up to ${version}`);
  }
  const fault = firstMismatch(file, fileShape, "");
  if (fault !== undefined) throw new Error(`it is damaged at ${fault.slice(1)}`);
  if (!file.agents.length || file.agents.some((moments) => !moments.length)) throw new Error("it has no moments");
  const agents = file.version === 1 ? file.agents.map((moments) => moments.map(fromVersion1)) : file.agents;
  const trees = new Trees();
  for (const tree of file.trees) trees.add(tree);
  const recordings = agents.map((moments) => {
    const recording = new Recording(moments[0].agent, trees);
    for (const moment of moments) recording.add(moment);
    return recording;
  });
  return { trees, recordings, time: file.time };
}

/**
 * Version 1 has an entity's version apart from its number, and marks a cut link by an empty moment.
 * @param {SentMoment & {version?: number}} moment
 * @returns {SentMoment}
 */
function fromVersion1({ version = 0, ...moment }) {
  const isCut =
    moment.afterGap && moment.running?.length === 0 && !moment.steps?.length && !moment.variables && !moment.isGone;
  return { ...moment, agent: agentOf(moment.agent, version), ...(isCut && { isUnknown: true }) };
}

/** @typedef {string | Shape[] | {[field: string]: Shape}} Shape A field that ends in ? may be left out. */

const texts = [{ name: "string", value: "string", "agents?": ["number"], "time?": "number" }];
const nodeShape = { parent: "number", name: "string", "label?": "string", "file?": "string" };
const stepShape = { kind: "string", "node?": "string", "status?": "string", "value?": "string", "reads?": texts };
const momentShape = {
  agent: "number",
  time: "number",
  "version?": "number",
  "until?": "number",
  "steps?": [stepShape],
  "running?": [{ node: "string", since: "number", "detail?": "string", "agents?": ["number"] }],
  "variables?": texts,
  "queue?": texts,
};
const fileShape = {
  time: "number",
  trees: [{ id: "string", name: "string", nodes: [{ ...nodeShape, "params?": [{ value: "string" }] }] }],
  agents: [[momentShape]],
};

/**
 * Returns the path of the first part of a value that does not have its shape.
 * @param {unknown} value
 * @param {Shape} shape
 * @param {string} path
 * @returns {string | undefined}
 */
function firstMismatch(value, shape, path) {
  if (typeof shape === "string") return typeof value === shape ? undefined : path;
  if (typeof value !== "object" || !value || Array.isArray(value) !== Array.isArray(shape)) return path;
  const fields = Array.isArray(shape) ? Object.keys(value).map((i) => [i, shape[0]]) : Object.entries(shape);
  for (const [field, inner] of /** @type {[string, Shape][]} */ (fields)) {
    const name = field.replace("?", "");
    const part = Reflect.get(value, name);
    const fault = part === undefined && name !== field ? undefined : firstMismatch(part, inner, `${path}.${name}`);
    if (fault !== undefined) return fault;
  }
}
