// The top of the page: the game's controls, what is wrong with the link, and the tabs.

import { noteElement } from "./card.js";
import { stepNote } from "./decisions.js";
import { button, el, form, select } from "./dom.js";
import { clock, count, glyphs } from "./format.js";
import { showHelp } from "./keys.js";
import { nodeLink } from "./links.js";
import { notifyError } from "./notices.js";
import { toggleTheme } from "./theme.js";

/** @import { Session } from "./session.js" */

const stallMilliseconds = 3000;

/** @param {Session} session */
function linkState(session) {
  const { connection, fileName, status } = session;
  if (fileName) return "Recording";
  if (connection.state !== "open") return connection.state === "connecting" ? "Connecting" : "Game gone";
  if (!connection.greeting?.system && session.isTry) return "Ended";
  if (!connection.greeting?.system) return connection.system ? "Detached" : "No game";
  if (performance.now() - session.heardAt > stallMilliseconds) return "Stalled";
  return status?.isPaused ? "Paused" : status?.isHeld ? "Paused by the game" : "Live";
}

/**
 * @param {Session} session
 * @param {{isEditing: boolean, setEditing(isEditing: boolean): void}} [editing] if there is an editor
 */
export function header(session, editing) {
  const { greeting, system } = session.connection;
  const systems =
    session.fileName || session.isTry || !system ? [] : [...new Set([...(greeting?.systems ?? []), system])];
  const isPaused = session.status?.isPaused;
  const state = linkState(session);
  const hasGame = system !== "" || Boolean(session.fileName);
  const disabled = !session.canControl;
  return [
    el("img", { src: "icon.svg", alt: "", width: 20, height: 20 }),
    el("h1", {}, "kaiware"),
    el(
      "span",
      {},
      systems.length > 1 &&
        select(
          "System",
          systems.map((name) => [name, name]),
          system,
          (name) => chooseSystem(session, name),
        ),
    ),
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
      { class: "grow" },
      greeting?.readOnly && !session.fileName && el("span", { class: "badge" }, "read-only"),
    ),
    !session.isTry && button("Open a recording", () => chooseFile(session)),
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

/** @param {Session} session */
function chooseFile(session) {
  const input = el("input", { type: "file", accept: ".json" });
  input.onchange = () => input.files?.[0] && session.openFile(input.files[0]).catch(notifyError);
  input.click();
}

/**
 * @param {Session} session
 * @param {boolean} isEditing
 */
export function banner(session, isEditing) {
  const { connection, hit } = session;
  /** @type {(kind: string, ...content: import("./dom.js").Child[]) => HTMLElement} */
  const line = (kind, ...content) => el("p", { class: kind }, ...content);
  switch (linkState(session)) {
    case "Recording":
      return line(
        "",
        `This is the recording ${session.fileName}.`,
        button("Back to the game", () => session.connect()),
      );
    case "Detached":
      return line("warning", `The system "${connection.system}" is not attached. The page waits for it.`);
    case "Ended":
      return line("warning", "This try has ended, since the link to the workbench was cut. Restart it.");
    case "Stalled":
      return line("warning", "The game is there, but has not called Update or Step for some seconds.");
    case "Game gone":
      if ((isEditing || session.isTry) && connection.state !== "refused") {
        return line("warning", "The workbench is gone. Unsaved work is kept, and editing goes on when it is back.");
      }
      return connection.state === "refused"
        ? line("warning", `The game refuses this page: ${connection.refusal}`)
        : line(
            "warning",
            "The game is gone. What was recorded is still here, and the page reconnects when it is back.",
          );
  }
  const step = hit?.moment.steps[hit.step];
  if (!hit || !step) return undefined;
  return line(
    "hit",
    el("b", {}, `Breakpoint: agent #${hit.agent}`),
    nodeLink(session, step.node ?? ""),
    noteElement(stepNote(session.trees, step)),
  );
}

/** @param {Session} session */
export function tabs(session) {
  const errors = session.errors.reduce((sum, group) => sum + group.count, 0);
  const agents = [...session.recordings.values()].map(({ agent, moments }) =>
    el(
      "span",
      { class: agent === session.agent ? "tab current" : "tab", "data-key": agent },
      button(
        [
          `#${agent} `,
          el("small", {}, moments.at(-1)?.isGone ? "gone" : session.trees.tree(moments.at(-1)?.tree)?.name),
        ],
        () => session.show(agent),
        { "aria-current": agent === session.agent },
      ),
      !session.fileName && button("✕", () => session.unwatch(agent), { "aria-label": `Stop watching #${agent}` }),
    ),
  );
  if (session.fileName) return agents;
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
        session.watch(Number(field("agent").replace("#", "")));
        sent.reset();
      },
      el("input", {
        name: "agent",
        placeholder: "Watch #…",
        "aria-label": "Watch the agent with this number",
        title: "The number of an agent, such as 12",
        pattern: "#?[0-9]{1,9}",
        autocomplete: "off",
        required: true,
        disabled: !session.isLive,
      }),
    ),
  ];
}
