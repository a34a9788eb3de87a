// Other keyboards, browsers and addresses, dragging, and what cards look like.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fill, save, selected, small } from "./editor-rig.js";
import { card, eventually, folderWith, openEditor, openPage, press, shows, startGame, watch } from "./rig.js";

/** @import { Locator, Page } from "playwright-core" */

/**
 * Presses a key as another layout, or an input method, reports it.
 * @param {Page} page
 * @param {Record<string, string | number | boolean>} init
 */
const pressAs = (page, init) =>
  page.evaluate((given) => {
    document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { ...given, bubbles: true, cancelable: true }));
  }, init);

/** @param {Locator} locator */
const hasFocus = (locator) =>
  eventually(async () => assert.ok(await locator.evaluate((element) => element === document.activeElement)));

test("the debugger's keys work after the time slider, and on other layouts", async (t) => {
  const page = await openPage(t, (await startGame(t, "plugin/workbench/internal/testgame")).url);
  await watch(page, 1);
  const live = page.locator("#timeline").getByRole("button", { name: "Live", exact: true });
  /** @param {boolean} isLive */
  const becomes = (isLive) =>
    eventually(async () => assert.equal(await live.getAttribute("aria-pressed"), String(isLive)));
  await page.getByRole("slider").focus();
  /** @type {Record<string, string | boolean>[]} */
  const keysBack = [
    { key: ",", code: "Comma" },
    { key: "б", code: "Comma" },
    { key: "х", code: "BracketLeft" },
    { key: "[", code: "Digit8", ctrlKey: true, altKey: true }, // German, on Windows
    { key: "[", code: "Digit5", altKey: true }, // and on a Mac
  ];
  for (const key of keysBack) {
    await eventually(async () => {
      await pressAs(page, key); // again, until there is something to go back to
      assert.equal(await live.getAttribute("aria-pressed"), "false");
    });
    await pressAs(page, { key: "д", code: "KeyL" });
    await becomes(true);
  }
});

test("the editor's keys work on other layouts, and after a button that takes no focus", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const page = await openEditor(t, folder);
  await page.evaluate(() =>
    addEventListener("mousedown", (event) => {
      if (!(event.target instanceof HTMLButtonElement && document.activeElement instanceof HTMLElement)) return;
      event.preventDefault(); // as in Safari
      document.activeElement.blur();
    }),
  );
  await card(page, "two").click();
  await press(page, "XML");
  await pressAs(page, { key: "в", code: "KeyD" });
  await shows(selected(page), /twoSleep:7/);
  await press(page, "+ Tree");
  await page.keyboard.press("Escape");
  await hasFocus(page.getByRole("tree"));
  await pressAs(page, { key: "z", code: "KeyY", ctrlKey: true });
  await shows(selected(page), /twoSleep:6/);
  await fill(page, "msec", "22");
  await pressAs(page, { key: "ы", code: "KeyS", ctrlKey: true });
  await eventually(() => assert.equal(read("a.xml"), small.replace('"2"', '"22"')));
});

test("an input method's Enter and Escape are no commands", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const page = await openEditor(t, folder);
  await card(page, "two").click();
  for (const field of ["Find a node", "Search nodes", "name"].map((name) => page.getByLabel(name, { exact: true }))) {
    await field.focus();
    for (const key of ["Enter", "Escape"]) {
      await pressAs(page, { key, isComposing: true });
      await pressAs(page, { key, keyCode: 229 }); // as in Safari
      await hasFocus(field);
    }
  }
  await save(page);
  assert.equal(read("a.xml"), small);
});

test("with no locks, as over plain HTTP, a second tab takes the first one's draft only when told to", async (t) => {
  const first = await openEditor(t, folderWith({ "a.xml": small }).folder);
  await first.context().addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "locks"));
  await first.reload();
  await card(first, "two").click();
  await fill(first, "msec", "22");
  await shows(card(first, "two"), /22/);
  const [second] = await Promise.all([first.waitForEvent("popup"), first.evaluate(() => void open(location.href))]);
  await shows(second.locator("#banner"), /Another tab has unsaved work on a\.xml/);
  await shows(card(second, "two"), /msec: 2$/);
  await first.reload();
  await shows(card(first, "two"), /22/);
  await second.reload(); // so that the offer is of the reloaded tab's draft
  await press(second, "Open it here");
  await shows(card(second, "two"), /22/);
});

test("a node is dropped onto a lone leaf, and wrapped by dragging", async (t) => {
  const xml = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sleep name="nap" msec="1"/></BehaviorTree></root>`;
  const { folder, read } = folderWith({ "a.xml": xml });
  const page = await openEditor(t, folder);
  /** @type {(from: Locator, title: string, share: number, then: RegExp) => Promise<void>} share of the card's height */
  const drop = async (from, title, share, then) => {
    await press(page, "Fit");
    await card(page, title).hover(); // which waits until it stands still
    const { height = 0 } = (await card(page, title).boundingBox()) ?? {};
    await from.dragTo(card(page, title), { targetPosition: { x: 60, y: height * share } });
    await shows(selected(page), then);
  };
  const option = (/** @type {string} */ name) => page.getByRole("option", { name: new RegExp(`^${name}`) });
  await drop(option("AlwaysFailure"), "nap", 0.7, /AlwaysFailure/);
  await drop(option("Inverter"), "nap", 0.5, /Inverter/);
  await drop(card(page, "AlwaysFailure"), "nap", 0.35, /AlwaysFailure/);
  await press(page, "Wrap");
  await eventually(async () => assert.equal(await option("AlwaysFailure").count(), 0));
  await drop(option("ForceSuccess"), "Sequence", 0.5, /ForceSuccess/);
  await save(page);
  const names = read("a.xml").match(/(?<=<)[A-Z]\w+/g) ?? [];
  assert.equal(names.join(" "), "BehaviorTree ForceSuccess Sequence Inverter Sequence AlwaysFailure Sleep");
});

test("the palette begins with what is used most, and each family of nodes has a look of its own", async (t) => {
  const xml = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Priority><Case if="true"><Inverter><ScriptCondition code="true"/>
</Inverter></Case><Sequence><AlwaysSuccess/><SubTree ID="Other"/></Sequence></Priority></BehaviorTree>
<BehaviorTree ID="Other"><AlwaysSuccess/></BehaviorTree></root>`;
  const page = await openEditor(t, folderWith({ "a.xml": xml }).folder);
  await shows(page.getByRole("listbox", { name: "Nodes" }), /^Most usedSequence/);
  const titles = ["Priority", "Case", "Inverter", "ScriptCondition", "AlwaysSuccess", "Other"];
  const looks = titles.map((title) => card(page, title).evaluate((shown) => getComputedStyle(shown).backgroundColor));
  assert.equal(new Set(await Promise.all(looks)).size, titles.length);
});

/** Runs in the page. Returns each text of a hot or tinted card whose contrast is below 4.5. */
async function faintTexts() {
  /** @type {typeof import("../page/card.js")} */
  const { cardElement } = await import(new URL("card.js", location.href).href);
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("there is no canvas");
  /** @param {string} color */
  const luminanceOf = (color) => {
    pen.fillStyle = color;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  /** @type {import("../page/card.js").Look[]} */
  const looks = [];
  for (let step = 1; step <= 20; step++) {
    const hot = { heat: step / 20, figure: "12" };
    looks.push(hot, {
      ...hot,
      status: "Failure",
      isCause: true,
      notes: [{ tone: "Failure", text: "fails", more: "it" }],
    });
  }
  for (const family of /** @type {const} */ (["control", "decorator", "branch", "condition", "action", "subtree"]))
    looks.push({ family });
  const view = { parent: -1, name: "Sleep", label: "nap", line: 3, params: [{ name: "msec", value: "1" }] };
  const node = { key: "", index: 0, view, tree: { id: "", name: "", nodes: [] }, parent: undefined, children: [] };
  const faint = [];
  for (const look of looks) {
    for (const [hidden, isMatch] of /** @type {const} */ ([
      [0, false],
      [1, false],
      [0, true],
    ])) {
      const box = { node, hidden, children: [], isStacked: false, x: 0, y: 0, width: 252, height: 44 };
      const shown = document.body.appendChild(
        cardElement(box, look, { isSelected: false, isMatch, showsAnswers: false }),
      );
      const behind = luminanceOf(getComputedStyle(shown).backgroundColor);
      for (const text of shown.querySelectorAll(".title *, .params *")) {
        const [darker, lighter] = [behind, luminanceOf(getComputedStyle(text).color)].sort((a, b) => a - b);
        const contrast = (lighter + 0.05) / (darker + 0.05);
        if (contrast < 4.5)
          faint.push(`${text.textContent} in ${shown.className} ${look.heat ?? look.family}: ${contrast}`);
      }
      shown.remove();
    }
  }
  return faint;
}

test("text on shaded cards has a contrast of 4.5, light and dark", async (t) => {
  const page = await openEditor(t, folderWith({ "a.xml": small }).folder);
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    assert.deepEqual(await page.evaluate(faintTexts), [], colorScheme);
  }
});
