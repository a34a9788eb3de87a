// Puts the page together, and redraws it when something has changed.

import { Debugger } from "./debugger.js";
import { Diagram } from "./diagram.js";
import { byId, patch } from "./dom.js";
import { banner, header, tabs } from "./header.js";
import { listenToKeys } from "./keys.js";
import { notifyError } from "./notices.js";
import { Session } from "./session.js";
import { followTheme } from "./theme.js";

/** Panels follow the game this often, and the user at once. */
const panelMilliseconds = 100;

let isScheduled = false;
let panelsDue = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let panelTimer;

function changed() {
  if (!isScheduled) requestAnimationFrame(render);
  isScheduled = true;
}

function render() {
  isScheduled = false;
  const wait = panelsDue - performance.now();
  clearTimeout(panelTimer);
  panelTimer = setTimeout(changed, wait > 0 ? wait : 1000); // a game that has stalled sends nothing
  if (wait <= 0) {
    panelsDue = performance.now() + panelMilliseconds;
    patch(byId("header"), header(session));
    patch(byId("banner"), banner(session));
    patch(byId("tabs"), tabs(session));
  }
  view.render(wait <= 0);
}

const diagram = new Diagram(byId("diagram"), changed);
const session = new Session(changed, (key) => diagram.reveal(key));
const view = new Debugger(session, diagram);

for (const type of ["click", "keydown", "input"]) {
  addEventListener(type, () => {
    panelsDue = 0;
  });
}
listenToKeys(() => [
  ...view.keys(),
  ["/", "Search; Enter goes to the next match", () => byId("search").focus()],
  ["F", "Show the whole tree", () => diagram.fit()],
  ["+ =", "Zoom in", () => diagram.viewport.zoom(1.25)],
  ["-", "Zoom out", () => diagram.viewport.zoom(0.8)],
]);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  session.openFile(file).catch(notifyError);
});
followTheme(changed);
session.connect();
