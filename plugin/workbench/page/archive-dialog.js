// The list of the recordings that the browser has kept.

import { agentName } from "./agents.js";
import { deleteEntries, isBeingRecorded, listEntries, maxArchiveBytes, readEntries } from "./archive.js";
import { button, el, patch, showDialog } from "./dom.js";
import { bytes, clock } from "./format.js";
import { aside, hint, row } from "./links.js";
import { notifyError } from "./notices.js";
import { exportRecordings } from "./recording-file.js";

/**
 * @import { Entry } from "./archive.js"
 * @import { Recorded } from "./recording-file.js"
 */

/** @param {Entry[]} entries */
const sizeOf = (entries) => bytes(entries.reduce((sum, entry) => sum + entry.bytes, 0));

/** @param {(name: string, recorded: Recorded) => void} open */
export async function showArchive(open) {
  /** @param {Entry[]} entries of one take */
  const takeRow = (entries) => {
    const { id, system, began } = entries[0].take;
    const name = `${system}, ${new Date(began).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })}`;
    const isLive = entries.some(isBeingRecorded);
    const [from, to] = [Math.min(...entries.map((e) => e.from)), Math.max(...entries.map((e) => e.to))];
    const agents = [...new Set(entries.map(({ agent }) => agent))]
      .sort((a, b) => a - b)
      .map(agentName)
      .join(" ");
    /** @type {(text: string, run: () => Promise<unknown>, disabled?: boolean) => HTMLElement} */
    const action = (text, run, disabled) => button(text, () => run().catch(notifyError), { class: "small", disabled });
    const show = async () => {
      open(name, await readEntries(entries));
      dialog.close();
    };
    return el(
      "li",
      { "data-key": id },
      row(
        el("b", {}, name),
        aside(sizeOf(entries)),
        action("Open", show),
        action("Export", () => readEntries(entries).then(exportRecordings)),
        action("Delete", () => deleteEntries(entries).then(refresh), isLive),
      ),
      hint(`${clock(from)} to ${clock(to)}${isLive ? ", still recording" : ""} · ${agents}`),
    );
  };
  const refresh = async () => {
    const entries = await listEntries();
    const ids = new Set(entries.toSorted((a, b) => b.take.began - a.take.began).map(({ take }) => take.id));
    const rows = [...ids].map((id) => takeRow(entries.filter(({ take }) => take.id === id)));
    patch(
      content,
      rows.length ? el("ul", {}, rows) : el("p", {}, "There are none yet. Each agent that you watch is recorded."),
      hint(`This browser keeps ${sizeOf(entries)}. Beyond ${maxArchiveBytes / 2 ** 20} MiB, the oldest are deleted.`),
    );
  };
  const content = el("div", { class: "archive" });
  await refresh();
  const dialog = showDialog("Recordings", content);
}
