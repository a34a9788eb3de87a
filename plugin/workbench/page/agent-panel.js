// The side panel of one agent: what it is doing, its variables, and what can be done to it.

import { agentName } from "./agents.js";
import { breakpointList } from "./crowd-panel.js";
import { button, el, form, inputValue } from "./dom.js";
import { clock, glyphs, span } from "./format.js";
import { aside, hint, nodeLink, row, section, withAgentLinks } from "./links.js";
import { titleOf, treeName } from "./nodes.js";
import { notify, notifyError } from "./notices.js";
import { detailText } from "./scene.js";

/**
 * @import { Command, EditableValue } from "./protocol.js"
 * @import { Moment } from "./recording.js"
 * @import { Session } from "./session.js"
 * @typedef {EditableValue & {do: "set" | "send", agent: number, name: string, error?: string}} Edit
 */

export class AgentPanel {
  #session;
  /** @type {Edit | undefined} the variable or payload that is being typed */
  #edit;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  render() {
    const session = this.#session;
    const { moment, agent, cursor, recording } = session;
    if (!recording?.moments.length) return [hint("Waiting for the game…")];
    const canChange = session.canControl && !recording.isGone;
    const state = this.#state();
    const abort = () => this.#change({ do: "abort", agent }).catch(notifyError);
    const heading = el(
      "div",
      { class: "heading" },
      el("h2", {}, `Agent ${agentName(agent)}`),
      aside(session.tree && treeName(session.trees.tree(session.tree))),
      state && el("span", { class: "badge" }, state),
      moment && canChange && button("Abort", abort, { title: "End its run" }),
    );
    const time = clock(cursor?.time ?? session.now);
    if (!moment)
      return [heading, el("p", { class: "advice" }, `Nothing was recorded of it at ${time}.`), breakpointList(session)];
    const hasSteps = recording.moments.some(({ steps }) => steps.length);
    const awaitsStep = canChange && session.status?.isPaused && !hasSteps;
    const when = cursor?.step === undefined ? `at ${time}` : `after the frame at ${time}`;
    return [
      heading,
      awaitsStep &&
        el(
          "p",
          { class: "advice" },
          "It has decided nothing since you picked it. Press Step to see what its tests answer.",
        ),
      this.#variables(moment, canChange),
      this.#events(moment, canChange),
      section(cursor ? `Running ${when}` : "Running", this.#running(moment)),
      breakpointList(session),
    ];
  }

  #state() {
    const { moment, recording, place } = this.#session;
    if (!moment?.isGone) return moment?.isPaused && "paused by the game";
    return `gone ${recording?.moments[place - 1]?.isUnknown ? "by" : "at"} ${clock(moment.time)}`;
  }

  /**
   * Changes the agent, which can only be done in the present.
   * @param {Command} command
   */
  async #change(command) {
    const session = this.#session;
    await session.connection.command(command);
    const { cursor, now } = session;
    if (!cursor) return;
    const shown = cursor.time < now ? clock(cursor.time) : "a moment before that";
    notify(`That changed the present, at ${clock(now)}. The page still shows ${shown}; press Live to see the change.`);
  }

  /** @param {Moment} moment */
  #running(moment) {
    const session = this.#session;
    const now = session.cursor?.time ?? session.now;
    const isWorthListing = (/** @type {import("./protocol.js").RunningNode} */ { node, detail }) => {
      const { view, children } = session.trees.node(node) ?? {};
      return detail || view?.label || !children?.length || node === moment.running.at(-1)?.node;
    };
    const rows = moment.running
      .filter(isWorthListing)
      .map((entry) => [
        row(
          el("span", { class: "glyph Running" }, glyphs.Running),
          nodeLink(session, entry.node, titleOf(session.trees.node(entry.node))),
          aside(span(now - entry.since)),
        ),
        entry.detail && el("p", { class: "detail" }, withAgentLinks(session, detailText(entry, now), entry.agents)),
      ]);
    return rows.length ? rows.flat() : [hint("Nothing.")];
  }

  /**
   * @param {Moment} moment
   * @param {boolean} canChange
   */
  #variables(moment, canChange) {
    const session = this.#session;
    const moments = session.recording?.moments ?? [];
    const before = session.cursor && moments[session.place - 1];
    const now = session.cursor?.time ?? session.now;
    const rows = moment.variables.map(({ name, value, agents, time }) => {
      const distance = time !== undefined && (time > now ? `, in ${span(time - now)}` : `, ${span(now - time)} ago`);
      const old = before?.variables.find((other) => other.name === name)?.value ?? value;
      const title = old === value ? value : `${value}, and ${old} before this frame`;
      return el(
        "div",
        { class: "variable", "data-key": name },
        el("span", { title: name }, name),
        el("code", { class: old !== value && "changed", title }, withAgentLinks(session, value, agents), distance),
        canChange && button("✎", () => this.#begin("set", name), { class: "plain", "aria-label": `Edit ${name}` }),
        canChange && this.#editor("set", name),
      );
    });
    return section("Variables", rows.length ? rows : hint(moment.isGone ? "None were recorded." : "None."));
  }

  /**
   * @param {Moment} moment
   * @param {boolean} canChange
   */
  #events(moment, canChange) {
    const { trees } = this.#session;
    const running = moment.running.filter(({ slot }) => slot).map(({ node }) => trees.node(node)?.tree);
    const names = [...new Set([trees.tree(moment.tree), ...running].flatMap((tree) => tree?.events ?? []))];
    const rows = names.map((name) => {
      const waiting = moment.queue.filter((event) => event.name === name);
      return el(
        "div",
        { class: "variable", "data-key": name },
        el("span", { title: name }, name),
        el("code", {}, waiting.map(({ value }) => `waiting ${value}`).join(", ")),
        canChange && button("Send", () => this.#begin("send", name), { class: "small", "aria-label": `Send ${name}` }),
        canChange && this.#editor("send", name),
      );
    });
    return rows.length > 0 && section("Events", rows);
  }

  /**
   * @param {Edit["do"]} what
   * @param {string} name
   */
  async #begin(what, name) {
    const { agent, connection } = this.#session;
    try {
      const value = await connection.command({ do: what === "set" ? "read" : "payload", agent, name });
      if (what === "send" && (!value.type || value.text === "{}")) await this.#change({ do: what, agent, name });
      else this.#show({ ...value, do: what, agent, name });
    } catch (error) {
      if (what === "set") notifyError(error);
      else
        this.#show({ do: what, agent, name, text: "", error: "Its payload cannot be typed. Leave it empty for zero." });
    }
  }

  /** @param {Edit | undefined} edit */
  #show(edit) {
    const opener = document.querySelector(".value-editor")?.previousElementSibling;
    if (!edit && opener instanceof HTMLElement) opener.focus();
    this.#edit = edit;
    this.#session.changed();
  }

  /**
   * @param {Edit["do"]} what
   * @param {string} name
   */
  #editor(what, name) {
    const edit = this.#edit;
    const { agent } = this.#session;
    if (edit?.do !== what || edit.name !== name || edit.agent !== agent) return undefined;
    /** @param {(name: string) => string} field */
    const submit = (field) =>
      this.#change({ do: what, agent, name, text: field("text") }).then(
        () => this.#show(undefined),
        (error) => this.#show({ ...edit, error: error.message }),
      );
    const oninput = (/** @type {Event} */ event) => Object.assign(edit, { text: inputValue(event) });
    /** @param {Event} event */
    const onkeydown = (event) => event instanceof KeyboardEvent && event.key === "Escape" && this.#show(undefined);
    return form(
      { class: "value-editor", onkeydown },
      submit,
      el("input", {
        name: "text",
        value: edit.text,
        "aria-label": `Value for ${name}`,
        autocomplete: "off",
        autofocus: true,
        oninput,
      }),
      el("button", { class: "primary" }, what === "set" ? "Set" : "Send"),
      button("Cancel", () => this.#show(undefined)),
      el("p", { class: edit.error ? "Fault" : "hint" }, edit.error ?? edit.type),
    );
  }
}
