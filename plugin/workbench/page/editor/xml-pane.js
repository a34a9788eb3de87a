// The file's XML beside the diagram, with the selected node marked. Only the lines in view are elements.

import { el, patch } from "../dom.js";
import { linesOf } from "./open-file.js";

/** @import { Workspace } from "./workspace.js" */

const lineHeight = 17;

export class XmlPane {
  #element;
  #workspace;
  #reveal;
  #text = "";
  /** @type {string[]} */
  #lines = [];
  #scrolledFor = "";

  /**
   * @param {HTMLElement} element
   * @param {Workspace} workspace
   * @param {(key: string) => void} reveal
   */
  constructor(element, workspace, reveal) {
    this.#element = element;
    this.#workspace = workspace;
    this.#reveal = reveal;
    element.onscroll = workspace.changed;
  }

  render() {
    const { file } = this.#workspace;
    const pane = this.#element;
    if (!file) return;
    if (file.text !== this.#text) [this.#text, this.#lines] = [file.text, linesOf(file.text)];
    const { line = 0, endLine = 0 } = (file.node?.parent && file.node.element) || {};
    const isOutOfView =
      Math.abs((line - 0.5) * lineHeight - pane.scrollTop - pane.clientHeight / 2) > pane.clientHeight / 2 - lineHeight;
    const isNewSelection = `${file.name} ${line}` !== this.#scrolledFor;
    const top =
      line && isNewSelection && isOutOfView ? Math.max(line * lineHeight - pane.clientHeight / 3, 0) : pane.scrollTop;
    this.#scrolledFor = `${file.name} ${line}`;
    const first = Math.max(Math.floor(top / lineHeight) - 40, 0);
    const rows = this.#lines.slice(first, first + Math.ceil(pane.clientHeight / lineHeight) + 80).map((text, i) => {
      const number = first + i + 1;
      const attributes = {
        class: number >= line && number <= endLine && "marked",
        "data-line": number,
        onclick: () => this.#selectAt(number),
      };
      return el("div", attributes, text.slice(0, 2000));
    });
    patch(
      pane,
      el("pre", { style: `padding-top:${first * lineHeight}px;height:${this.#lines.length * lineHeight}px` }, rows),
    );
    if (top !== pane.scrollTop) pane.scrollTop = top;
  }

  /** @param {number} line */
  #selectAt(line) {
    const node = this.#workspace.file?.nodes.findLast(
      ({ element, parent }) => parent && element.line <= line && line <= element.endLine,
    );
    if (!node || !getSelection()?.isCollapsed) return;
    this.#workspace.select(node.index);
    this.#reveal(node.key);
  }
}
