// The debugger's view: which of its parts show what.

import { AgentPanel } from "./agent-panel.js";
import { crowdPanel } from "./crowd-panel.js";
import { decisionsPanel, stepThrough } from "./decisions.js";
import { Diagram } from "./diagram.js";
import { button, byId, el, patch } from "./dom.js";
import { tabs } from "./header.js";
import { nodePanel } from "./node-panel.js";
import { sceneOf } from "./scene.js";
import { Timeline } from "./timeline.js";
import { diagramTools } from "./tools.js";
import { tryBar } from "./try/bar.js";
import { tryPanel } from "./try/panel.js";

/**
 * @import { NodeView } from "./protocol.js"
 * @import { Key } from "./keys.js"
 * @import { Heat, Session } from "./session.js"
 * @import { Try } from "./try/try.js"
 */

export class Debugger {
  /** The session that is shown: the game's, a try's or that of a past recording. */
  #session;
  #edit;
  #timeline;
  #agentPanel;
  #follows = true;
  /** The agent and the node that were last followed. */
  #followed = "";
  #tabInView = 0;

  /**
   * @param {Session} session
   * @param {(view: NodeView) => void} edit shows a node in the editor
   */
  constructor(session, edit) {
    this.#session = session;
    this.#edit = edit;
    this.diagram = new Diagram(byId("diagram"), session.changed);
    this.#timeline = new Timeline(byId("timeline"), session);
    this.#agentPanel = new AgentPanel(session);
  }

  /**
   * @param {boolean} withPanels whether to redraw those too; as text, they need it less often than the diagram
   * @param {Session} session
   * @param {Try} [attempt] the try that the session belongs to, if any
   */
  render(withPanels, session, attempt) {
    if (session !== this.#session) {
      this.#timeline = new Timeline(byId("timeline"), session);
      this.#agentPanel = new AgentPanel(session);
    }
    this.#session = session;
    const scene = sceneOf(session);
    const selected = session.trees.node(session.node);
    const isShown = selected && (selected.tree.id === session.tree || session.recording?.grafts.size);
    document.body.dataset.view = session.agent || attempt ? "agent" : "crowd";
    this.diagram.show(scene);
    this.#follow();
    if (session.agent) this.#timeline.draw();
    if (!withPanels) return;
    patch(
      byId("tools"),
      diagramTools(this.diagram, session.node, session.agent || attempt ? this.#followButton() : this.#heats()),
    );
    patch(byId("tabs"), attempt ? tryBar(attempt) : tabs(session));
    if (session.agent !== this.#tabInView) byId("tabs").querySelector(".current")?.scrollIntoView({ block: "nearest" });
    this.#tabInView = session.agent;
    if (attempt) patch(byId("panel"), tryPanel(attempt));
    else patch(byId("panel"), session.agent ? this.#agentPanel.render() : crowdPanel(session));
    patch(byId("node"), isShown ? nodePanel(session, scene, selected, this.#edit) : []);
    patch(byId("decisions"), decisionsPanel(session));
    if (session.agent) this.#timeline.renderBar();
  }

  /** @returns {Key[]} */
  keys() {
    const session = this.#session;
    const { node, canControl, status } = session;
    const agent = session.isTry ? 0 : session.agent; // a try's breakpoints outlast its agent
    return [
      ["Space", "Pause or resume", () => canControl && session.control(status?.isPaused ? "resume" : "pause")],
      ["N", "Run one frame", () => canControl && session.control("step")],
      [
        "B",
        "Break when the selected node starts",
        () => canControl && node && session.breakpoints.toggle({ node, on: "start", agent }),
      ],
      [",", "The previous change in the timeline", () => this.#timeline.stepMoments(-1)],
      [".", "The next change", () => this.#timeline.stepMoments(1)],
      ["[", "The previous decision", () => stepThrough(session, -1)],
      ["]", "The next decision", () => stepThrough(session, 1)],
      ["L", "Back to the present", () => session.moveCursor(undefined)],
      ["C", "The crowd", () => !session.pastName && !session.isTry && session.show(0)],
    ];
  }

  /** Pans when the agent moves on to a node that is out of view, unless the user is looking at another. */
  #follow() {
    const { moment, agent, trees, node, cursor } = this.#session;
    const tip = moment?.running.at(-1)?.node;
    if (this.#follows && !node && cursor?.step === undefined && `${agent} ${tip}` !== this.#followed) {
      this.diagram.follow(trees.node(tip));
    }
    this.#followed = `${agent} ${tip}`;
  }

  #followButton() {
    const toggle = () => {
      this.#follows = !this.#follows;
      this.#followed = "";
      this.#session.changed();
    };
    const title = "Keep the running node in view, while none is selected";
    return button("Follow", toggle, { class: "toggle", "aria-pressed": this.#follows, title });
  }

  #heats() {
    /** @type {[Heat, string, string][]} */
    const heats = [
      ["agents", "Agents", "How many agents are in each node"],
      ["age", "Longest", "The longest that an agent has been in each node"],
      ["failures", "Failures", "How often each node has failed, and which have never run"],
      ["cost", "Cost", "The real time that each node takes in a frame"],
    ];
    const buttons = heats.map(([heat, text, title]) =>
      button(text, () => this.#session.setHeat(heat), {
        class: "toggle",
        "aria-pressed": this.#session.heat === heat,
        title,
      }),
    );
    return el("div", { class: "group", role: "group", "aria-label": "Heat" }, buttons);
  }
}
