// The top of the page: the game's controls, what is wrong with the link, and the tabs.

import { agentName } from "./agents.js";
import { showArchive } from "./archive-dialog.js";
import { noteElement } from "./card.js";
import { stepNote } from "./decisions.js";
import { button, el, form, select } from "./dom.js";
import { clock, count, glyphs, roughCount } from "./format.js";
import { showHelp } from "./keys.js";
import { aside, nodeLink } from "./links.js";
import { notifyError } from "./notices.js";
import { toggleTheme } from "./theme.js";

/**
 * @import { Recorded } from "./recording-file.js"
 * @import { Session } from "./session.js"
 * @typedef {{open(name: string, recorded: Recorded): void, openFile(file: File): void, close(): void}} Past
 * How a past recording takes the game's place in the page.
 */

const stallMilliseconds = 3000;
const mostMarks = 2;

/** @param {Session} session */
function linkState(session) {
  const { connection, pastName, status } = session;
  if (pastName) return "Recording";
  if (connection.state !== "open")
    return { connecting: "Connecting", refused: "Refused", lost: "Game gone" }[connection.state];
  if (!connection.greeting?.system && session.isTry) return "Ended";
  if (!connection.greeting?.system) return connection.system ? "Detached" : "No game";
  if (performance.now() - session.heardAt > stallMilliseconds) return "Stalled";
  return status?.isPaused ? "Paused" : status?.isHeld ? "Paused by the game" : "Live";
}

/**
 * @param {Session} session
 * @param {Past} past
 * @param {{isEditing: boolean, setEditing(isEditing: boolean): void}} [editing] if there is an editor
 */
export function header(session, past, editing) {
  const { greeting, system } = session.connection;
  const isPaused = session.status?.isPaused;
  const state = linkState(session);
  const hasGame = system !== "" || Boolean(session.pastName);
  const hasSystems = system !== "" && !session.pastName && !session.isTry;
  const disabled = !session.canControl;
  return [
    el("img", { src: "icon.svg", alt: "", width: 20, height: 20 }),
    el("h1", {}, "kaiware"),
    el("span", {}, hasSystems && systemChoice(session)),
    editing && state !== "No game" && !session.isTry && viewSwitch(editing),
    el("span", { class: "state", "data-state": state }, state),
    hasGame && el("span", { class: "clock", title: "Game time" }, clock(session.now)),
    hasGame &&
      button(isPaused ? `${glyphs.Running} Resume` : "❚❚ Pause", () => session.control(isPaused ? "resume" : "pause"), {
        class: isPaused ? "pause primary" : "pause",
        title: "Pause or resume the agents ( Space )",
        disabled,
      }),
    hasGame && button("Step", () => session.control("step"), { title: "Run one frame ( N )", disabled }),
    el(
      "span",
      { class: "grow row" },
      greeting?.readOnly && el("span", { class: "badge" }, "read-only"),
      hasSystems && systemMarks(session),
    ),
    !session.isTry && archiveButton(past),
    !session.isTry && button("Open a recording", () => chooseFile(past)),
    button("◐", toggleTheme, { "aria-label": "Light or dark", title: "Light or dark" }),
    button("?", showHelp, { "aria-label": "Keys", title: "Keys ( ? )" }),
  ];
}

/** @param {{isEditing: boolean, setEditing(isEditing: boolean): void}} editing */
function viewSwitch({ isEditing, setEditing }) {
  /** @type {(text: string, edits: boolean) => HTMLElement} */
  const choice = (text, edits) =>
    button(text, () => setEditing(edits), { class: "toggle", "aria-pressed": edits === isEditing, title: "E" });
  return el("div", { class: "group" }, choice("Debugger", false), choice("Editor", true));
}

/** @param {Past} past */
const archiveButton = (past) =>
  button("Recordings", () => showArchive(past.open).catch(notifyError), {
    title: "All that this browser has recorded",
  });

/** @param {Session} session */
function systemChoice(session) {
  const { system, greeting } = session.connection;
  const names = new Set([...(greeting?.systems ?? []).map(({ name }) => name), system]);
  /** @type {[string, string][]} */
  const options = [...names].map((name) => [name, name]);
  return names.size > 1 && select("System", options, system, (name) => chooseSystem(session, name));
}

/**
 * A button for each other system that has errors or is paused.
 * @param {Session} session
 */
function systemMarks(session) {
  const { system, greeting } = session.connection;
  const marked = (greeting?.systems ?? []).filter(
    ({ name, errors, isPaused }) => name !== system && (errors || isPaused),
  );
  const marks = marked
    .slice(0, mostMarks)
    .map(({ name, errors, isPaused }) =>
      button(
        [
          name,
          errors > 0 && el("span", { class: "Fault" }, ` ${glyphs.Fault} ${roughCount(errors)}`),
          isPaused && " paused",
        ],
        () => chooseSystem(session, name),
        { class: "small", title: `Go to ${name}`, "data-key": name },
      ),
    );
  const more = marked.slice(mostMarks).map(({ name }) => name);
  return [
    ...marks,
    more.length > 0 && el("span", { class: "hint", title: more.join(", ") }, `and ${more.length} more`),
  ];
}

/**
 * The system is in the address, so that a reload stays with it.
 * @param {Session} session
 * @param {string} name
 */
function chooseSystem(session, name) {
  const address = new URL(location.href);
  address.searchParams.set("system", name);
  history.replaceState(null, "", address);
  session.connect(name);
}

/** @param {Past} past */
function chooseFile(past) {
  const input = el("input", { type: "file", accept: ".json" });
  input.onchange = () => input.files?.[0] && past.openFile(input.files[0]);
  input.click();
}

/** @type {(kind: string, ...content: import("./dom.js").Child[]) => HTMLElement} */
const line = (kind, ...content) => el("p", { class: kind }, ...content);

/**
 * @param {Session} session
 * @param {Past} past
 * @param {boolean} isEditing
 */
export function banner(session, past, isEditing) {
  const { connection } = session;
  switch (linkState(session)) {
    case "Recording":
      return line("", `This is the recording ${session.pastName}.`, button("Back to the game", past.close));
    case "Detached":
      return line(
        "warning",
        `The system "${connection.system}" is closed, or not yet attached. The game is there, and the page waits.`,
      );
    case "Ended":
      return line("warning", "This try has ended, since the link to the workbench was cut. Restart it.");
    case "Stalled":
      return line("warning", "The game is there, but has not called Update or Step for some seconds.");
    case "Refused":
      return line("warning", `The game refuses this page: ${connection.refusal}`);
    case "Game gone":
      return line(
        "warning",
        isEditing || session.isTry
          ? "The workbench is gone. Unsaved work is kept, and editing goes on when it is back."
          : "The game is gone, or cannot be reached. What was recorded is still here, and the page reconnects when it is back.",
      );
  }
  return [!isEditing && newsLine(session), hitLine(session)];
}

/** @param {Session} session */
function newsLine(session) {
  const dismiss = () => Object.assign(session, { news: "" });
  return (
    session.news &&
    line(
      "",
      el("span", { class: "grow" }, `${session.news} What was recorded before is under Recordings.`),
      button("✕", dismiss, { class: "plain", "aria-label": "Dismiss" }),
    )
  );
}

/** @param {Session} session */
function hitLine(session) {
  const { hits } = session;
  const hit = hits?.current;
  const step = hit?.moment.steps[hit.step];
  if (!hits || !hit || !step) return undefined;
  const { all, place, hasMore } = hits;
  return line(
    "hit",
    el("b", {}, session.isTry ? "Breakpoint:" : `Breakpoint: agent ${agentName(hit.agent)}`),
    nodeLink(session, step.node ?? ""),
    noteElement(stepNote(session.trees, step)),
    all.length > 1 && button("Next hit", () => hits.goTo(place + 1), { class: "small" }),
    all.length > 1 &&
      aside(`${place + 1} of ${all.length} in this frame`, hasMore && ", which had more than are listed"),
  );
}

/** @param {Session} session */
export function tabs(session) {
  const errors = session.errors.reduce((sum, group) => sum + group.count, 0);
  const agents = [...session.recordings.values()]
    .filter(({ agent, moments }) => moments.length || agent === session.agent)
    .map(({ agent, moments }) =>
      el(
        "span",
        { class: agent === session.agent ? "tab current" : "tab", "data-key": agent },
        button(
          [
            `${agentName(agent)} `,
            el("small", {}, moments.at(-1)?.isGone ? "gone" : session.trees.tree(moments.at(-1)?.tree)?.name),
          ],
          () => session.show(agent),
          { "aria-current": agent === session.agent },
        ),
        !session.pastName &&
          button("✕", () => session.unwatch(agent), { "aria-label": `Stop watching ${agentName(agent)}` }),
      ),
    );
  if (session.pastName) return agents;
  const crowd = ["Crowd ", errors > 0 && el("small", { class: "Fault" }, `${glyphs.Fault} ${count(errors)}`)];
  return [
    el(
      "span",
      { class: session.agent ? "tab" : "tab current" },
      button(crowd, () => session.show(0), { "aria-current": !session.agent }),
    ),
    ...agents,
    form(
      { "data-key": "watch" },
      (field, sent) => {
        session.watchNumber(Number(field("agent").replace("#", "")));
        sent.reset();
      },
      el("input", {
        name: "agent",
        placeholder: "Watch #…",
        "aria-label": "Watch the agent with this number",
        title: "The number of an agent, such as 12",
        pattern: "#?[0-9]{1,8}",
        autocomplete: "off",
        required: true,
        disabled: !session.isLive,
      }),
    ),
  ];
}
