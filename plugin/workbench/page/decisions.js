// The steps of one frame, to go through one by one.

import { noteElement } from "./card.js";
import { button, el } from "./dom.js";
import { clock, glyphs, readsText } from "./format.js";
import { aside, hint } from "./links.js";
import { titleOf } from "./nodes.js";
import { abortCause, answerNote } from "./scene.js";

/**
 * @import { Note } from "./card.js"
 * @import { Trees } from "./nodes.js"
 * @import { Step } from "./protocol.js"
 * @import { Moment } from "./recording.js"
 * @import { Session } from "./session.js"
 */

const mostRows = 200;

/** @type {Moment | undefined} the one whose steps are listed */
let listed;

/**
 * Returns the places of the steps worth a stop. A start that is followed at once by its end is not.
 * @param {Step[]} steps
 */
function stops(steps) {
  return [...steps.keys()].filter((i) => {
    const [step, next] = [steps[i], steps[i + 1]];
    return step.kind !== "read" && !(step.kind === "start" && next?.kind === "end" && next.node === step.node);
  });
}

/**
 * @param {Trees} trees
 * @param {Step} step
 * @returns {Note} what it says of its node
 */
export function stepNote(trees, { kind, status = "Success", by, name = "", value = "", reads }) {
  const more = readsText(reads);
  const verbs = { Success: "succeeds", Failure: "fails", Skipped: "is skipped", Aborted: "is aborted", Running: "" };
  switch (kind) {
    case "start":
      return { tone: "Running", text: `${glyphs.Running} starts` };
    case "test":
      return answerNote({ name, value, reads });
    case "event":
      return { tone: "Running", text: "◆ arrives", more: value };
    case "log":
      return { tone: "Idle", text: "logs", more: value };
    case "fault":
      return { tone: "Fault", text: `${glyphs.Fault} ${value}`, more };
    default:
      return {
        tone: status,
        text: `${glyphs[status]} ${verbs[status]}`,
        more: by ? abortCause(trees, { kind, by, name }) : more,
      };
  }
}

/**
 * @param {Session} session
 * @param {Moment} moment
 * @param {number} step
 */
function goToStep(session, moment, step) {
  session.moveCursor({ time: moment.time, moment, step });
  session.reveal(moment.steps[step].node ?? "");
  requestAnimationFrame(() =>
    document.querySelector("#decisions [aria-current=true]")?.scrollIntoView({ block: "nearest" }),
  );
}

/**
 * Goes to the next or the previous step, in another frame if need be.
 * @param {Session} session
 * @param {1 | -1} direction
 */
export function stepThrough(session, direction) {
  const { place, recording, cursor } = session;
  if (!recording || (place < 0 && direction < 0)) return;
  let from = cursor?.step ?? -direction * Infinity;
  for (let at = Math.max(place, 0); recording.moments[at]; at += direction) {
    const beyond = stops(recording.moments[at].steps).filter((step) => (step - from) * direction > 0);
    if (beyond.length) return goToStep(session, recording.moments[at], beyond[direction > 0 ? 0 : beyond.length - 1]);
    from = -direction * Infinity;
  }
}

/**
 * While the game runs, that is the last to have changed what is running. Every frame would only blink.
 * @param {Session} session
 */
function shownMoment({ moment, cursor, recording, status }) {
  if (cursor || !recording || !moment) return moment;
  const { moments } = recording;
  const isHeld = !status?.isPaused && document.querySelector("#decisions .steps:hover");
  if (isHeld && listed && moments.includes(listed)) return listed;
  const latest = moments.findLast(({ steps }) => steps.length) ?? moment;
  if (status?.isPaused) return latest;
  return moments.findLast(({ steps, running }, i) => steps.length && running !== moments[i - 1]?.running) ?? latest;
}

/** @param {Session} session */
export function decisionsPanel(session) {
  const { cursor, trees } = session;
  const shown = shownMoment(session);
  listed = shown;
  if (!shown) return [el("div", { class: "bar" }, el("h3", {}, "Decisions")), hint("None were recorded.")];
  const all = stops(shown.steps);
  const current = all.findIndex((step) => step >= (cursor?.step ?? Infinity));
  const first = Math.max(current - mostRows / 2, 0);
  const rows = all.slice(first, first + mostRows).map((i) => {
    const step = shown.steps[i];
    const subject = step.kind === "event" ? step.name : titleOf(trees.node(step.node));
    const content = [el("b", {}, subject), noteElement(stepNote(trees, step))];
    const title = content.map((part) => part.textContent).join(" ");
    return button(content, () => goToStep(session, shown, i), {
      class: "step",
      title,
      "aria-current": i === all[current],
    });
  });
  return [
    el(
      "div",
      { class: "bar" },
      el("h3", {}, "Decisions"),
      aside(`at ${clock(shown.time)}`),
      button("↑", () => stepThrough(session, -1), {
        "aria-label": "Previous decision",
        title: "Previous decision ( [ )",
      }),
      button("↓", () => stepThrough(session, 1), { "aria-label": "Next decision", title: "Next decision ( ] )" }),
    ),
    el(
      "div",
      { class: "steps" },
      rows.length ? rows : hint("No node started, ended or was tested in this frame."),
      all.length > rows.length && hint(`${rows.length} of ${all.length} are listed. The arrows reach the rest.`),
    ),
  ];
}
