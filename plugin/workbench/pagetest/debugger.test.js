import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import {
  breakpointsTold,
  card,
  eventually,
  freeAddress,
  nextFrame,
  openPage,
  openRecording,
  press,
  scratch,
  setVariable,
  shows,
  startGame,
  statusOf,
  testGame,
  watch,
} from "./rig.js";

/**
 * @import { TestContext } from "node:test"
 * @import { Page } from "playwright-core"
 */

/** @type {(t: TestContext, ...args: string[]) => Promise<Page>} */
const openTown = async (t, ...args) => openPage(t, (await startGame(t, testGame, ...args)).url);

test("the one stuck agent of 5,000 is three clicks away, and an event frees it", async (t) => {
  const page = await openTown(t);
  await shows(page.getByLabel("Trees"), /worker5,000 agents/);
  await press(page, "Longest");
  await card(page, "await").click();
  await shows(page.locator("#node"), /testgame\/main\.go:\d+.*1 of 5,000 agents/);
  await press(page.locator("#node"), "#4321");
  await shows(card(page, "await"), /waits for the event whistle/);
  await press(page, "Send whistle");
  await page.getByLabel("Value for whistle").fill("7");
  await press(page.locator("#node"), "Break when it ends for #4321");
  await press(page.locator(".value-editor"), "Send");
  await shows(page.locator("#banner"), /agent #4321await✓ succeeds/);
  await shows(page.locator("#decisions"), /whistle◆ arrives 7/);
});

test("the leaf that fails a colony's root is named, and one click watches an agent that it fails", async (t) => {
  const page = await openTown(t, "-readonly");
  await shows(page.getByLabel("Trees"), /worker/);
  assert.equal(await page.getByLabel("Failing at the root").count(), 0);
  await page.getByLabel("System").selectOption("colony");
  const failing = page.getByLabel("Failing at the root");
  await shows(failing, /colonist: nothing runs for 4\d\d of 500 agents.*first:#\d+FindPath in haul100%/);
  await press(failing, /^#/);
  await shows(card(page, "FindPath"), /failed district = \d+/);
  await shows(page.locator("#node"), /FindPath.*Failures[1-9]/);
});

test("the diagram is shaded by failures, and marks the nodes that have never run", async (t) => {
  const page = await openTown(t);
  await page.getByLabel("System").selectOption("colony");
  await press(page.getByLabel("Trees"), /^colonist/);
  await shows(card(page, "FindPath"), /fails the root/);
  await press(page, "Failures");
  await shows(card(page, "drink"), /never ran/);
  await shows(page.getByLabel("Actions that fail most"), /FindPath.*Counted since \d.*2 of 11 nodes never ran/);
  const heatOf = async (/** @type {string} */ title) =>
    Number(await card(page, title).evaluate(({ style }) => style.getPropertyValue("--heat-share")));
  assert.deepEqual([await heatOf("FindPath"), await heatOf("IsThirsty"), await heatOf("HasJob")], [1, 0.1, 0]);
  await card(page, "drink").click();
  await shows(page.getByLabel("Outcomes"), /has not run since counting began/);
  await card(page, "IsNight").click();
  await shows(page.getByLabel("Outcomes"), /Starts[1-9].*Successes0Failures[1-9].*Aborts0.*lately failed for#\d+/);
});

test("a case shows its answer and what it read, and an abort its cause", async (t) => {
  const page = await openTown(t);
  await watch(page, 4321);
  await shows(card(page, "hungry"), /isHungry.*false hunger = 0, limit = 5/);
  await shows(card(page, "await"), /waits for/);
  await press(page, /Pause/);
  await setVariable(page, "hunger", "many");
  await shows(page.locator(".value-editor"), /cannot read "many" as int/);
  await setVariable(page, "hunger", "9");
  await shows(page.getByLabel("Variables"), /hunger9/);
  assert.equal(await statusOf(page, "hungry"), "Failure");
  await press(page, "Step");
  await shows(card(page, "hungry"), /true hunger = 9/);
  await shows(card(page, "working"), /not asked/);
  await shows(card(page, "await"), /aborted by hungry/);
  await shows(card(page, "eat"), /ends in 1\.0 s/);
  await press(page, "Abort");
  await shows(card(page, "eat"), /aborted from outside/);
});

test("a fault shows its message, and markup from the game stays text", async (t) => {
  const page = await openTown(t);
  await watch(page, 7);
  await setVariable(page, "isBroken", "true");
  await shows(card(page, "Repair"), /no spanner <img src=x/);
  await shows(page.getByLabel("Variables"), /note"<img src=x/);
  await press(page, /^Crowd/);
  await shows(page.getByLabel("Errors"), /1× no spanner <img.*#7Repair in broken/);
  assert.equal(await page.locator("img").count(), 1); // the logo
});

test("a waiting claim names its holder, whose graft is in the diagram", async (t) => {
  const page = await openTown(t);
  await watch(page, 5002);
  await shows(page.getByRole("region", { name: "Running" }), /waits for a place of bench "park", held by #5001/);
  await press(page.locator("#panel"), "#5001");
  await shows(page.getByRole("tree"), /holds a place.*Graft.*<img src=x/);
});

test("a breakpoint for any agent lands on it, and the pause ends with its page", async (t) => {
  const { url } = await startGame(t, testGame);
  const [page, other] = [await openPage(t, url), await openPage(t, url)];
  await card(page, "eat").click();
  await Promise.all([breakpointsTold(page), press(page, "Break when it starts for any agent")]);
  await watch(other, 77);
  await setVariable(other, "hunger", "6");
  await shows(page.locator("#banner"), /agent #77eat.*starts/);
  await shows(card(page, "hungry"), /true hunger = 6/);
  await shows(other.locator(".state"), /Paused/);
  await page.close();
  await shows(other.locator(".state"), /Live/);
});

test("the past can be scrubbed, stepped through, exported and opened without the game", async (t) => {
  const game = await startGame(t, testGame);
  const page = await openPage(t, game.url);
  await watch(page, 4321);
  await shows(card(page, "await"), /waits for/);
  await setVariable(page, "hunger", "9");
  await shows(card(page, "hungry"), /true/);
  await shows(card(page, "hungry"), /false/);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  const file = join(scratch, "recording.json");
  await download.saveAs(file);
  await page.reload();
  await game.stop();

  writeFileSync(`${file}.bad`, readFileSync(file, "utf8").replace('"nodes":[{"parent":-1', '"nodes":[{"parent":"x"'));
  await openRecording(page, `${file}.bad`);
  await shows(page.locator("#notices"), /damaged at trees\.0\.nodes\.0\.parent/);
  await openRecording(page, file);
  await shows(page.locator(".state"), /Recording/);
  await page.locator("#timeline .lanes canvas").click({ position: { x: 169, y: 5 } });
  await shows(page.getByLabel("Variables"), /hunger0/);
  await eventually(async () => {
    await page.keyboard.press("]");
    await nextFrame(page);
    assert.match(
      (await page.locator("#decisions [aria-current=true]").textContent({ timeout: 200 })) ?? "",
      /hungry✓ true/,
    );
  });
  await shows(page.getByLabel("Variables"), /hunger9/);
  assert.equal(await statusOf(page, "await"), "Running");
  await page.keyboard.press("]");
  await shows(card(page, "await"), /aborted by hungry/);
  assert.equal(await statusOf(page, "eat"), "Idle");
});

test("the page says when the game is gone, and finds it again", async (t) => {
  const address = await freeAddress();
  const start = () => startGame(t, testGame, "-workbench", address);
  const game = await start();
  const page = await openPage(t, game.url);
  await shows(page.getByLabel("Trees"), /worker/);
  game.type("12");
  await shows(page.locator("#panel"), /Agent #12/);
  await shows(card(page, "hungry"), /false/);
  await game.stop();
  await shows(page.locator("#banner"), /The game is gone/);
  await start();
  await shows(page.locator(".state"), /Live/);
  await setVariable(page, "hunger", "8");
  await shows(card(page, "hungry"), /true hunger = 8/);
});

test("a read-only page offers no controls", async (t) => {
  const page = await openTown(t, "-readonly");
  await watch(page, 3);
  await card(page, "work").click();
  await shows(page.locator("#node"), /Agents here/);
  assert.equal(await page.getByRole("button", { name: /Edit|Abort|Send|Break/ }).count(), 0);
  assert.ok(await page.getByRole("button", { name: "Step" }).isDisabled());
});

test("a tree of 1,000 nodes is searched, folded and walked by keyboard", async (t) => {
  const page = await openTown(t);
  await page.getByLabel("System").selectOption("maze");
  await shows(page.getByLabel("Trees"), /large500 agents/);
  await page.getByRole("tree").focus();
  await page.keyboard.press("/");
  await page.keyboard.type("task 27.6");
  await page.keyboard.press("Enter");
  await shows(page.locator("#tools output"), /1 of 1/);
  await page.keyboard.press("Escape");
  const selected = page.getByRole("treeitem", { selected: true });
  await page.keyboard.press("ArrowRight");
  await shows(selected, /Lucky/);
  await page.keyboard.press("ArrowLeft");
  await shows(selected, /task 27\.6/);
  await page.keyboard.press("z");
  await shows(selected, /task 27\.6.*\+4/);
  assert.ok((await page.getByRole("treeitem").count()) < 100, "cards out of view are elements");
  await press(page, "Cost");
  await shows(page.getByLabel("Cost in a frame"), /large · [\d.]+ [nµ]s/);
});

test("the meadow shows its files as they were written", async (t) => {
  const page = await openPage(t, (await startGame(t, "demo", "-headless", "-workbench", ":0")).url);
  await press(page, /^Wolf/);
  await card(page, "close").click();
  await shows(page.locator("#node"), /wolf\.xml:9if hunger >= 2 && gap < 95/);
  await card(page, "Priority").click();
  await press(page.getByLabel("Agents here"), /^#/);
  await shows(card(page, "scent"), /false hunger = \d/);
  assert.doesNotMatch((await page.getByRole("tree").textContent()) ?? "", /Otherwise|Guarded/);
});

test("the guards stand still while paused", async (t) => {
  const page = await openPage(t, (await startGame(t, "demo/guards", "-headless", "-workbench", ":0")).url);
  await page.emulateMedia({ colorScheme: "dark" });
  await press(page.getByLabel("Longest in one node"), /^#/);
  await shows(page.getByLabel("Variables"), /state"/);
  await page.keyboard.press("Space");
  await shows(page.locator(".state"), /Paused/);
  const clock = await page.locator(".clock").textContent();
  await setTimeout(600);
  assert.equal(await page.locator(".clock").textContent(), clock);
});
