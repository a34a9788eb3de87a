// Puts the page together, and redraws it when something has changed.

import { Debugger } from "./debugger.js";
import { byId, patch } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { messageOf } from "./format.js";
import { banner, header } from "./header.js";
import { listenToKeys } from "./keys.js";
import { notifyError } from "./notices.js";
import { readRecordings } from "./recording-file.js";
import { Session } from "./session.js";
import { followTheme } from "./theme.js";
import { Try } from "./try/try.js";

/** @import { TryRequest } from "./try/protocol.js" */

/** Panels follow the game this often, and the user at once. */
const panelMilliseconds = 100;

let isScheduled = false;
let panelsDue = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let panelTimer;
/** @type {Editor | undefined} there is one if the workbench has a folder */
let editor;
/** @type {Try | undefined} while there is one, the debugger shows it */
let attempt;
/** @type {Session | undefined} the past recording that the debugger shows, while the game's session goes on */
let pastSession;

/** @type {import("./header.js").Past} */
const past = {
  open(name, recorded) {
    setEditing(false);
    pastSession = new Session(schedule, reveal);
    pastSession.showPast(name, recorded);
  },
  openFile: (file) =>
    readRecordings(file).then(
      (recorded) => past.open(file.name, recorded),
      (error) => notifyError(`cannot open ${file.name}: ${messageOf(error)}`),
    ),
  close() {
    pastSession = undefined;
    showView();
  },
};

function schedule() {
  if (!isScheduled) requestAnimationFrame(render);
  isScheduled = true;
}

function scheduleWithPanels() {
  panelsDue = 0;
  schedule();
}

/** The editor is in the address, so that a reload stays there. With no game, it is all there is to show. */
function shownEditor() {
  const hasNoGame = !session.connection.system && !pastSession;
  return !attempt && (location.hash === "#edit" || hasNoGame) ? editor : undefined;
}

/** @param {boolean} isEditing */
function setEditing(isEditing) {
  endTry();
  pastSession = undefined;
  history.replaceState(null, "", isEditing ? "#edit" : location.pathname + location.search);
  showView();
}

function showView() {
  scheduleWithPanels();
  requestAnimationFrame(() => (shownEditor() ?? debugView).diagram.element.focus());
}

/** @param {TryRequest} request */
async function beginTry(request) {
  const begun = await Try.begin(session.connection, request, {
    session: new Session(schedule, reveal),
    restart: () => beginTry(request).catch(notifyError),
    leave: () => setEditing(true),
  });
  endTry();
  attempt = begun;
  showView();
}

function endTry() {
  attempt?.session.keepChoices();
  attempt?.session.connection.close();
  attempt = undefined;
}

/** @type {(key: string) => void} */
const reveal = (key) => debugView.diagram.reveal(key);

function render() {
  isScheduled = false;
  const folder = session.connection.greeting?.folder;
  if (folder && !editor) editor = new Editor(session.connection, folder, scheduleWithPanels, beginTry);
  if (folder && folder !== editor?.folder) location.reload(); // another game has the address now
  const wait = panelsDue - performance.now();
  clearTimeout(panelTimer);
  panelTimer = setTimeout(schedule, wait > 0 ? wait : 1000); // a game that has stalled sends nothing
  const shown = shownEditor();
  const source = attempt?.session ?? pastSession ?? session;
  if (wait <= 0) {
    panelsDue = performance.now() + panelMilliseconds;
    patch(byId("header"), header(source, past, folder ? { isEditing: shown !== undefined, setEditing } : undefined));
    patch(byId("banner"), banner(source, past, shown !== undefined), shown?.banner());
    shown?.render();
  }
  if (!shown) debugView.render(wait <= 0, source, attempt);
}

const session = new Session(schedule, reveal);
const debugView = new Debugger(session, (view) => {
  setEditing(true);
  editor?.showSource(view);
});

for (const type of ["click", "keydown", "input"]) addEventListener(type, scheduleWithPanels);
listenToKeys(() => {
  const view = shownEditor() ?? debugView;
  return [
    ...view.keys(),
    ["E", "Go between the debugger and the editor", () => editor && setEditing(!shownEditor())],
    ["/", "Search; Enter goes to the next match", () => byId("search").focus()],
    ["F", "Show the whole tree", () => view.diagram.fit()],
    ["+ =", "Zoom in", () => view.diagram.viewport.zoom(1.25)],
    ["-", "Zoom out", () => view.diagram.viewport.zoom(0.8)],
  ];
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  past.openFile(file);
});
addEventListener("pagehide", () => {
  session.keepChoices();
  attempt?.session.keepChoices();
});
followTheme(schedule);
session.connect();
