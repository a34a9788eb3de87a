// The editor's view: which of its parts show what, and its keys.

import { Diagram } from "../diagram.js";
import { button, byId, isTyping, patch } from "../dom.js";
import { glyphs } from "../format.js";
import { notify } from "../notices.js";
import { diagramTools } from "../tools.js";
import { Commands } from "./commands.js";
import { drag } from "./drag.js";
import { fileBanner, fileBar } from "./file-bar.js";
import { NodeForm } from "./form.js";
import { familyOf } from "./kinds.js";
import { idOf } from "./open-file.js";
import { Palette } from "./palette.js";
import { problemsPanel, selectionPanel } from "./side-panel.js";
import { holdKeys } from "./type-ahead.js";
import { Workspace } from "./workspace.js";
import { XmlPane } from "./xml-pane.js";

/**
 * @import { Look } from "../card.js"
 * @import { Connection } from "../connection.js"
 * @import { Key } from "../keys.js"
 * @import { NodeView } from "../protocol.js"
 * @import { TryRequest } from "../try/protocol.js"
 * @import { EditNode } from "./open-file.js"
 * @import { Problem } from "./protocol.js"
 */

const refreshMilliseconds = 2000;

export class Editor {
  #connection;
  #beginTry;
  #workspace;
  #commands;
  #form;
  #palette;
  #xml;
  #showsXml = false;
  #refreshDue = 0;
  /** The text and the selection that were last brought into view. */
  #revealed = { text: "", key: "" };

  /**
   * @param {Connection} connection
   * @param {string} folder its id
   * @param {() => void} changed
   * @param {(request: TryRequest) => Promise<void>} beginTry
   */
  constructor(connection, folder, changed, beginTry) {
    const workspace = new Workspace(connection, folder, changed);
    this.#connection = connection;
    this.#beginTry = beginTry;
    this.#workspace = workspace;
    this.#commands = new Commands(workspace);
    this.#form = new NodeForm(workspace);
    this.diagram = new Diagram(byId("editor-diagram"), changed);
    this.#xml = new XmlPane(byId("xml"), workspace, (key) => this.diagram.reveal(key));
    this.#palette = new Palette(workspace, {
      choose: async (mode, node) => {
        const releaseKeys = holdKeys();
        const isDone = await this.#commands[mode](node);
        changed();
        await new Promise(requestAnimationFrame); // in which the new node's form appears
        if (isDone) focusField("[required]:invalid:not([name=attribute])");
        releaseKeys();
      },
      drag: (event, dragged, dropped) => drag(event, workspace, this.diagram, dragged, dropped),
      leave: () => this.diagram.element.focus(),
    });
    this.#listen();
  }

  get folder() {
    return this.#workspace.folder;
  }

  /**
   * Opens the file of a running tree's node, and selects that.
   * @param {NodeView} view
   */
  async showSource({ file = "", line, column }) {
    const workspace = this.#workspace;
    await workspace.refresh();
    const names = (workspace.files ?? []).map(({ name }) => name);
    const alike = names.find((name) => `/${file}`.endsWith(`/${name}`) || name.endsWith(`/${file}`));
    const name = names.includes(file) ? file : alike;
    if (!name) return notify(`${file} is not in the folder that the workbench edits.`);
    await workspace.show(name, ({ nodes }) =>
      nodes.find(({ element }) => element.line === line && element.column === column),
    );
    this.diagram.element.focus();
  }

  banner() {
    return fileBanner(this.#workspace, Boolean(this.#connection.greeting?.system));
  }

  render() {
    const workspace = this.#workspace;
    const { file } = workspace;
    if (performance.now() > this.#refreshDue && this.#connection.state === "open") {
      this.#refreshDue = Infinity;
      workspace.refresh().then(() => {
        this.#refreshDue = performance.now() + refreshMilliseconds;
      });
    }
    const showsXml = this.#showsXml || Boolean(file?.broken);
    document.body.dataset.view = showsXml ? "editor xml" : "editor";
    const key = file?.node?.key ?? "";
    if (file && (file.text !== this.#revealed.text || key !== this.#revealed.key)) this.diagram.reveal(key);
    const isFirstSight = key !== "" && this.#revealed.key === "" && document.activeElement === document.body;
    this.#revealed = { text: file?.text ?? "", key };
    this.#showDiagram(key);
    if (showsXml) this.#xml.render();
    const xmlButton = button("XML", () => this.#toggleXml(), { class: "toggle", "aria-pressed": showsXml, title: "X" });
    patch(byId("tools"), diagramTools(this.diagram, key, xmlButton));
    patch(byId("tabs"), fileBar(workspace, this.#commands, this.#canTry ? () => this.#try() : undefined));
    patch(byId("palette"), this.#palette.render());
    patch(byId("panel"), selectionPanel(workspace, this.#commands, this.#form));
    patch(
      byId("node"),
      problemsPanel(workspace, (found) => this.diagram.reveal(found)),
    );
    if (isFirstSight) this.diagram.element.focus();
  }

  /** @returns {Key[]} */
  keys() {
    const [workspace, commands] = [this.#workspace, this.#commands];
    /** @type {Key[]} */
    const keys = [
      ["A", "Add a node in or after the selected one", () => this.#palette.open("add")],
      ["W", "Wrap it in a new parent", () => this.#palette.open("wrap")],
      ["R", "Replace it with another kind", () => this.#palette.open("replace")],
      ["Enter", "Fill it in, or step into a SubTree. Escape comes back", () => this.#enter()],
      ["Delete Backspace", "Delete it", () => workspace.file?.node?.parent && commands.remove()],
      ["U", "Unwrap: delete it, and keep its children", () => commands.unwrap()],
      ["Alt+Up", "Move it up", () => commands.move("Up")],
      ["Alt+Down", "Move it down", () => commands.move("Down")],
      ["Alt+Left", "Move it out of its parent", () => commands.move("Left")],
      ["Alt+Right", "Move it into the node above", () => commands.move("Right")],
      ["Ctrl+C Ctrl+X Ctrl+V", "Copy, cut and paste, as XML"],
      ["D", "Duplicate it", () => commands.duplicate()],
      ["O", "Switch its branch off or on", () => commands.switchOnOrOff()],
      ["T", "Turn its branch into a subtree", () => commands.extract()],
      ["B", "Step back out of a subtree", () => commands.goBack()],
      ["X", "Show the XML", () => this.#toggleXml()],
      ["P", "Try the tree as it stands, with no game", () => this.#canTry && this.#try()],
      ["Ctrl+Z", "Undo", () => workspace.undoOrRedo("undo")],
      ["Ctrl+Shift+Z Ctrl+Y", "Redo", () => workspace.undoOrRedo("redo")],
      ["Ctrl+S", "Save", () => workspace.save()],
      ["Ctrl+Space", "In a field: offer all that can be written there"],
    ];
    // If a field has gone from under the user's hands, what they go on typing is no command.
    return document.activeElement === document.body
      ? keys.map((key) => (key[0].startsWith("Ctrl") ? key : [key[0], key[1]]))
      : keys;
  }

  /** @param {string} selected */
  #showDiagram(selected) {
    const workspace = this.#workspace;
    const { file, files } = workspace;
    /** @type {Map<number, Problem[]>} */
    const problems = new Map();
    for (const problem of file ? workspace.checker.problemsIn(file) : []) {
      problems.set(problem.element, [...(problems.get(problem.element) ?? []), problem]);
    }
    this.diagram.show({
      root: file?.tree,
      showsAnswers: false,
      selected,
      lookOf: ({ index, view }) => ({
        family: familyOf(workspace.checker.kindOf(view.name)),
        ...lookOf(file?.nodes[index], problems.get(index) ?? []),
      }),
      select: (key) => workspace.select(file?.nodes.find((node) => node.key === key)?.index ?? file?.tree?.index ?? 0),
      empty: file
        ? "This file has no tree to show."
        : files
          ? "The folder has no tree files yet. Make a new file."
          : "",
    });
  }

  #enter() {
    const node = this.#workspace.file?.node;
    if (node?.element.name === "SubTree") this.#commands.stepInto(node);
    else focusField(".field:not([data-key=name]) > [name]", ".field > input");
  }

  get #canTry() {
    return this.#workspace.file?.tree !== undefined && !this.#connection.greeting?.readOnly;
  }

  /** It waits for the edits that are under way. */
  #try() {
    const workspace = this.#workspace;
    workspace.confirmName();
    workspace.enqueue(async () => {
      const { file, unsavedTexts } = workspace;
      if (file) await this.#beginTry({ name: file.name, tree: idOf(file.tree), drafts: unsavedTexts });
    });
  }

  #toggleXml() {
    this.#showsXml = !this.#showsXml;
    this.#workspace.changed();
  }

  #listen() {
    const [workspace, commands, { element }] = [this.#workspace, this.#commands, this.diagram];
    const isShown = () => element.offsetParent !== null;
    // Before the viewport, which would pan.
    element.addEventListener(
      "pointerdown",
      (event) => {
        const node = workspace.file?.nodes[this.diagram.cardAt(event)?.node.index ?? -1];
        if (!node?.parent || node.parent.element.isOff || !workspace.canEdit || event.button !== 0) return;
        event.preventDefault();
        element.focus();
        drag(event, workspace, this.diagram, { moved: node }, () => element.focus());
      },
      { capture: true },
    );
    element.addEventListener("dblclick", (event) => this.diagram.cardAt(event) && this.#enter());
    // After a first click, another tree, node or button may be under the pointer.
    addEventListener(
      "click",
      (event) => {
        const pressed = event.target instanceof Element && event.target.closest(":is(#panel, #banner, #tabs) button");
        if (event.detail > 1 && pressed && !pressed.matches(".repeats") && isShown()) event.stopPropagation();
      },
      { capture: true },
    );
    byId("panel").addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented && isShown()) element.focus();
    });
    for (const type of /** @type {const} */ (["copy", "cut", "paste"])) {
      addEventListener(type, (event) => {
        const isAboutText =
          isTyping(event) || (type !== "paste" && !getSelection()?.isCollapsed && document.activeElement !== element);
        if (!isShown() || isAboutText) return;
        event.preventDefault();
        if (type === "paste") return void commands.paste(event.clipboardData?.getData("text/plain"));
        const xml = commands.copy();
        if (xml) event.clipboardData?.setData("text/plain", xml);
        if (xml && type === "cut") commands.remove();
      });
    }
  }
}

/**
 * @param {EditNode | undefined} node
 * @param {Problem[]} problems
 * @returns {Look}
 */
function lookOf(node, problems) {
  if (node?.element.isOff) return { isOff: true, figure: node.parent?.element.isOff ? undefined : "off" };
  const worst = problems.find(({ isWarning }) => !isWarning) ?? problems[0];
  if (!worst) return {};
  const status = worst.isWarning ? "Warning" : "Fault";
  return {
    status,
    notes: [{ tone: status, text: worst.message }],
    figure: problems.length > 1 ? `${glyphs[status]} ${problems.length}` : undefined,
  };
}

/** @param {...string} selectors the first that finds a field counts */
function focusField(...selectors) {
  const fields = selectors.flatMap((selector) => [...byId("panel").querySelectorAll(selector)]);
  const field = fields.find((found) => found.checkVisibility());
  if (field instanceof HTMLElement) field.focus();
}
