// The bar over the diagram of a try, and the dialog that saves it as a scenario.

import { button, el, form, showDialog } from "../dom.js";
import { messageOf } from "../format.js";
import { aside, hint } from "../links.js";
import { notify } from "../notices.js";

/** @import { Try } from "./try.js" */

/** @param {Try} attempt */
export function tryBar(attempt) {
  const { name, tree, drafts } = attempt.request;
  return el(
    "div",
    { class: "file-bar", "data-key": "try bar" },
    button("← Editor", attempt.leave, { "aria-label": "Back to the editor", title: "End the try ( E )" }),
    el(
      "span",
      { class: "grow" },
      el("b", {}, `Trying ${tree || name} `),
      aside(`${name}${name in drafts ? ", unsaved" : ""}, with no game`),
    ),
    button("Restart", attempt.restart, { title: "Begin again, with no steps" }),
    button("Save as a scenario", () => askToSave(attempt), { disabled: !attempt.session.canControl }),
  );
}

/** @param {Try} attempt */
function askToSave(attempt) {
  const { name, drafts } = attempt.request;
  attempt.session.control("pause"); // the scenario ends with what is shown now
  const problem = el("p", { class: "Fault", role: "alert" });
  /** @param {(name: string) => string} field */
  const submit = async (field) => {
    const file = field("file").trim();
    try {
      const { failure } = await attempt.save(file, field("title"));
      const unsaved = Object.keys(drafts).join(", ");
      const advice = unsaved && `\nSave ${unsaved} too, since bt test reads the files on disk.`;
      dialog.close();
      notify(`Saved ${file}, ${failure ? `but it fails: ${failure}${advice}` : "and it passes."}`, {
        isError: Boolean(failure),
      });
    } catch (error) {
      problem.textContent = messageOf(error);
    }
  };
  const attributes = { required: true, autocomplete: "off" };
  const dialog = showDialog(
    "Save as a scenario",
    form(
      { class: "save-scenario" },
      submit,
      el(
        "label",
        {},
        "What it shows",
        el("input", { name: "title", placeholder: "it eats when it is hungry", autofocus: true, ...attributes }),
      ),
      el(
        "label",
        {},
        "New file",
        el("input", { name: "file", value: name.replace(/\.\w+$/, ".scenario"), ...attributes }),
      ),
      hint("The scenario repeats your steps, and then expects what the agent is doing now."),
      problem,
      el("button", { class: "primary" }, "Save"),
    ),
  );
}
