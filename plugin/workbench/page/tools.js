// The controls that float over the diagram.

import { button, el, inputValue } from "./dom.js";

/** @import { Diagram } from "./diagram.js" */

/**
 * @param {Diagram} diagram
 * @param {string} selected the key of a node
 * @param {...import("./dom.js").Child} more
 */
export function diagramTools(diagram, selected, ...more) {
  const { matches, query, viewport } = diagram;
  const place = matches.findIndex(({ key }) => key === selected) + 1;
  /** @param {Event} event */
  const onkeydown = (event) => {
    if (!(event instanceof KeyboardEvent)) return;
    if (event.key === "Enter") diagram.goToMatch(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") diagram.element.focus();
  };
  return [
    el(
      "div",
      { class: "search" },
      el("input", {
        id: "search",
        "data-key": diagram.element.id,
        value: query,
        type: "search",
        placeholder: "Search nodes  /",
        "aria-label": "Search nodes",
        autocomplete: "off",
        oninput: (event) => diagram.search(inputValue(event)),
        onkeydown,
      }),
      el("output", {}, query.trim() && (place ? `${place} of ${matches.length}` : `${matches.length} found`)),
    ),
    el("div", { class: "grow" }, ...more),
    el(
      "div",
      { class: "group" },
      button("Fold", () => diagram.foldAll(true)),
      button("Unfold", () => diagram.foldAll(false)),
    ),
    el(
      "div",
      { class: "group" },
      button("−", () => viewport.zoom(0.8), { "aria-label": "Zoom out", title: "Zoom out ( − )" }),
      button("Fit", () => diagram.fit(), { title: "Show the whole tree ( F )" }),
      button("+", () => viewport.zoom(1.25), { "aria-label": "Zoom in", title: "Zoom in ( + )" }),
    ),
  ];
}
