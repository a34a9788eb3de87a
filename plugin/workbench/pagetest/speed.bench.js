// Times the page on trees of 1,000 nodes. It prints figures, and asserts nothing about them.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { card, openPage, press, scratch, shows, startGame, watch } from "./rig.js";

/** @param {number[]} times */
function summary(times) {
  const at = (/** @type {number} */ share) => times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))];
  return `median ${at(0.5).toFixed(0)} ms, 95% within ${at(0.95).toFixed(0)} ms, of ${times.length}`;
}

/** In the page: the time from the next key to the end of the frame in which the cards change. */
function nextEditTime() {
  const cards = /** @type {HTMLElement} */ (document.querySelector("#editor-diagram .cards"));
  const before = cards.textContent;
  let pressed = 0;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!pressed || cards.textContent === before) return;
      observer.disconnect();
      window.setTimeout(() => resolve(performance.now() - pressed)); // after the paint
    });
    observer.observe(cards, { subtree: true, childList: true, characterData: true });
  });
}

test("edits", async (t) => {
  /** @type {(n: number, text: (i: number) => string) => string} */
  const times = (n, text) => Array.from({ length: n }, (_, i) => text(i)).join("\n");
  const task = (/** @type {number} */ j) =>
    `<Sequence name="task${j}">\n<ScriptCondition code="n > ${j}"/>\n<Timeout msec="9">\n<Sleep msec="1"/>\n</Timeout>\n<Script code="n := ${j}"/>\n</Sequence>`;
  const branches = times(28, () => `<Fallback>\n${times(7, task)}\n</Fallback>`);
  const folder = mkdtempSync(join(scratch, "trees-"));
  const xml = `<root BTCPP_format="4">\n<BehaviorTree ID="Main">\n<Sequence>\n${branches}\n</Sequence>\n</BehaviorTree>\n</root>\n`;
  writeFileSync(join(folder, "a.xml"), xml);
  const page = await openPage(t, (await startGame(t, "tree/cmd/bt", "edit", "-addr", ":0", folder)).url);
  await shows(page.getByRole("listbox", { name: "Nodes" }), /Sequence/);
  await page.getByLabel("Search nodes").fill("task3");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await card(page, "task3").click();

  /** @type {(what: string, keys: string[]) => Promise<void>} */
  const measure = async (what, keys) => {
    const measured = [];
    for (let i = 0; i < 40; i++) {
      const time = page.evaluate(nextEditTime);
      await setTimeout(50 + 7 * i); // so that some fall into the check of the edit before
      await page.keyboard.press(keys[i % keys.length]);
      measured.push(await time);
    }
    t.diagnostic(`${what}: ${summary(measured)}`);
  };
  await measure("duplicate, delete, undo", ["d", "Delete", "d", "Control+z"]);
  await page.getByLabel("name", { exact: true }).focus();
  await measure("typing", ["x", "Backspace"]);
});

test("panning beside a running game", async (t) => {
  const page = await openPage(t, (await startGame(t, "plugin/workbench/internal/testgame")).url);
  await page.getByLabel("System").selectOption("maze");
  await shows(page.getByLabel("Trees"), /large/);
  await watch(page, 1);
  await press(page, "Follow");
  for (const zoom of ["close up", "the whole tree"]) {
    const frames = await page.evaluate(async () => {
      /** @type {number[]} */
      const times = [];
      for (let i = 0; i < 300; i++) {
        const wheel = new WheelEvent("wheel", { deltaY: i % 100 < 50 ? 12 : -12, bubbles: true, cancelable: true });
        document.getElementById("diagram")?.dispatchEvent(wheel);
        await new Promise(requestAnimationFrame);
        times.push(performance.now());
      }
      return times.slice(1).map((time, i) => time - times[i]);
    });
    t.diagnostic(`${zoom}: ${summary(frames)}`);
    await press(page, "Fit");
  }
});
