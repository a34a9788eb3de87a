// Nothing that the user has gathered goes without their say.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  breakForAny,
  breakpointsTold,
  card,
  eventually,
  freeAddress,
  laterTime,
  openPage,
  openPasture,
  openRecording,
  press,
  scratch,
  scrubTo,
  shows,
  startGame,
  testGame,
  watch,
} from "./rig.js";

/**
 * @import { Page } from "playwright-core"
 * @import { Moment } from "../page/recording.js"
 */

/** @param {number} version */
const pinned = (version) => fileURLToPath(new URL(`testdata/version${version}.kaiware.json`, import.meta.url));

/**
 * Returns the rows of the list of recordings, the latest first.
 * @param {Page} page
 */
async function listRecordings(page) {
  await press(page, "Recordings");
  await shows(page.getByRole("dialog"), /This browser keeps/);
  return page.getByRole("dialog").getByRole("listitem");
}

/** @type {(page: Page, click: () => Promise<void>) => Promise<string>} */
async function downloaded(page, click) {
  const [download] = await Promise.all([page.waitForEvent("download"), click()]);
  const file = join(scratch, `${Math.random()}.json`);
  await download.saveAs(file);
  return file;
}

test("a mistyped watch stops none, and a ninth leaves the oldest in the list", async (t) => {
  const { game, page } = await openPasture(t);
  const tabs = page.locator("#tabs");
  await watch(page, 2);
  game.type("remove 2");
  await shows(tabs, /#2 gone/);
  for (const agent of [1, 3, 4, 5, 6, 7, 8]) await watch(page, agent);
  await page.getByPlaceholder("Watch #…").fill("99999");
  await page.keyboard.press("Enter");
  await shows(page.locator("#notices"), /There is no agent #99999/);
  await shows(tabs, /#2 gone/);
  await watch(page, 9);
  await shows(tabs, /^Crowd #1 .*#9/);
  await shows(await listRecordings(page), /still recording.*#2/);
  await page.keyboard.press("Escape");
  await press(tabs, "#1 wolf");
  await press(page.getByLabel("Variables"), "#2");
  await shows(page.locator("#panel"), /Agent #2sheepgone at/);
});

test("recordings outlast a reload, a change of system and a restart, which is announced", async (t) => {
  const address = await freeAddress();
  const { game, page } = await openPasture(t, "-workbench", address);
  await watch(page, 1);
  game.type("whistle 1");
  await shows(card(page, "digest"), /ends in/);
  await (await listRecordings(page)).waitFor();
  await page.reload();
  await shows(page.locator("#panel"), /Agent #1wolf/);
  await page.getByLabel("System").selectOption("barn");
  await shows(page.getByLabel("Trees"), /^Treesdoze1 agent$/);
  await page.getByLabel("System").selectOption("pasture");
  await shows(page.locator("#panel"), /Agent #1wolf/);
  await game.stop();
  await startGame(t, testGame, "-pasture", "-workbench", address);
  await shows(page.locator("#banner"), /The game has restarted/);
  await shows(card(page, "Eat"), /waits for/);

  const rows = await listRecordings(page);
  assert.equal(await rows.count(), 4);
  await press(rows.nth(1), "Delete");
  await eventually(async () => assert.equal(await rows.count(), 3));
  const file = await downloaded(page, () => press(rows.last(), "Export"));
  assert.match(readFileSync(file, "utf8"), /"kind":"event","name":"whistle"/);
  await press(rows.last(), "Open");
  await shows(page.locator("#banner"), /This is the recording pasture/);
  await shows(page.locator("#decisions"), /whistle◆ arrives/);
});

test("at the limit, the oldest recording is deleted and the user is told", async (t) => {
  const { page } = await openPasture(t);
  await listRecordings(page);
  await page.evaluate(async () => {
    const request = indexedDB.open("kaiware recordings");
    await new Promise((resolve) => request.addEventListener("success", resolve));
    const transaction = request.result.transaction("entries", "readwrite");
    for (const [written, id] of ["older", "newer"].entries()) {
      const take = { id, system: id, began: written };
      transaction.objectStore("entries").put({ id, take, agent: 1, from: 0, to: 1, bytes: 200 * 2 ** 20, written });
    }
    await new Promise((resolve) => transaction.addEventListener("complete", resolve));
  });
  await page.keyboard.press("Escape");
  await Promise.all([shows(page.locator("#notices"), /limit of 256 MiB/), watch(page, 1)]);
  await listRecordings(page);
  await shows(page.getByRole("dialog").getByRole("list"), /^pasture(?!.*older).*newer/);
});

test("a long recording comes back from the browser's store as the page had it", async (t) => {
  const { page } = await openPasture(t);
  const [kept, read] = await page.evaluate(
    async (modules) => {
      const [archive, { Recording }, { Trees }] = await Promise.all(modules.map((name) => import(name)));
      const recording = new Recording(1, new Trees());
      let time = 0;
      const writer = new archive.Writer(recording, { id: "long", system: "long", began: 0 }, () => time);
      for (const count of [1, 199, 1, 19_000, 1500]) {
        for (let i = 0; i < count; i++)
          recording.add({
            agent: 1,
            time: ++time,
            variables: time % 7 ? undefined : [{ name: "n", value: `${time}` }],
          });
        await writer.write();
      }
      const { recordings } = await archive.readEntries(await archive.listEntries());
      return [recording, recordings[0]].map(({ moments }) =>
        moments.map((/** @type {Moment} */ m) => `${m.time}=${m.variables[0]?.value}`),
      );
    },
    ["/archive.js", "/recording.js", "/nodes.js"],
  );
  assert.equal(kept[0], "801=798");
  assert.deepEqual(read, kept);
});

test("a file of the first release opens whole, and the game is as it was left", async (t) => {
  const { page } = await openPasture(t);
  await watch(page, 1);
  await press(page, /Pause/);
  await shows(page.locator(".state"), /Paused/);
  await openRecording(page, pinned(1));
  await shows(page.locator("#tabs"), /#5002 sitter#4321 worker/);
  await shows(page.locator("#panel"), /waits for a place of bench "park", held by #5001/);
  await press(page, "#4321 worker");
  await shows(card(page, "Repair"), /no spanner/);
  const [before, after] = [pinned(1), await downloaded(page, () => press(page, "Export"))].map((file) =>
    JSON.parse(readFileSync(file, "utf8"), (key, value) =>
      key === "version" || (key === "steps" && !value.length) ? undefined : value,
    ),
  );
  assert.deepEqual([after.time, after.agents], [before.time, before.agents]);
  await press(page, "Back to the game");
  await shows(page.locator("#panel"), /Agent #1wolf/);
  await shows(page.locator(".state"), /Paused/);
});

test("a file of version 2 opens with its links, and with two agents of one number", async (t) => {
  const { page } = await openPasture(t);
  await openRecording(page, pinned(2));
  await shows(page.locator("#tabs"), /#1 wolf#2 gone#2 sheep/);
  await press(page.getByLabel("Variables"), "#2");
  await shows(page.locator("#panel"), /Agent #2sheepgone at/);
  await press(page, "#2 sheep");
  await scrubTo(page, 0);
  await shows(page.locator("#panel"), /Nothing was recorded/);
});

test("a breakpoint outlasts a reload, a change of system and the renaming of a parent", async (t) => {
  const address = await freeAddress();
  const { game, page } = await openPasture(t, "-workbench", address);
  /** @param {typeof game} running */
  const hit = async (running) => {
    running.type("whistle 5");
    await shows(page.locator("#banner .hit"), /agent #5butt/);
    await press(page, /Resume/);
    await shows(page.locator(".state"), /Live/);
  };
  await breakForAny(page, /^ram/, "butt", "starts");
  const first = (await card(page, "butt").getAttribute("id"))?.replace("card-", "");
  await Promise.all([breakpointsTold(page), page.reload()]);
  await page.getByLabel("System").selectOption("barn");
  await shows(page.getByLabel("Trees"), /^Treesdoze1 agent$/);
  assert.equal(await page.getByLabel("Breakpoints").count(), 0);
  await Promise.all([breakpointsTold(page), page.getByLabel("System").selectOption("pasture")]);
  await Promise.all([breakpointsTold(page), game.type("patch")]);
  await hit(game);

  await game.stop();
  const told = breakpointsTold(page, first);
  const restarted = await startGame(t, testGame, "-pasture", "-workbench", address);
  await told;
  await hit(restarted);
  await shows(page.getByRole("tree"), /charge/);
});

test("every hit of a frame is listed, and hits stop no watch of the user's", async (t) => {
  const { game, page } = await openPasture(t);
  const banner = page.locator("#banner");
  await watch(page, 1);
  await card(page, "Eat").click();
  await Promise.all([breakpointsTold(page), press(page, "Break when it ends for #1")]);
  await breakForAny(page, /^sheep/, "flee", "starts");
  /** @type {(from: number, to: number, wanted: RegExp) => Promise<void>} */
  const alarm = async (from, to, wanted) => {
    game.type(`alarm ${from} ${to}`);
    await shows(banner, wanted);
  };
  const resume = async () => {
    await press(page, /Resume/);
    await shows(banner, /^$/);
  };
  await alarm(9, 10, /agent #9flee.*1 of 2 in this frame$/);
  await press(banner, "Next hit");
  await shows(banner, /agent #10flee.*2 of 2/);
  await shows(page.locator("#panel"), /Agent #10/);
  await resume();
  await alarm(11, 28, /agent #11flee.*1 of 8 in this frame, which had more/);
  await resume();
  game.type("whistle 1");
  await shows(banner, /agent #1Eat/);
});

test("a pause outlasts a change of system, and a colleague who steps and leaves", async (t) => {
  const { game, page } = await openPasture(t);
  const clock = page.locator(".clock");
  await press(page, /Pause/);
  await shows(page.locator(".state"), /Paused/);
  const pausedAt = (await clock.textContent()) ?? "";
  const colleague = await openPage(t, game.url);
  await press(colleague, "Step");
  await eventually(async () => assert.notEqual(await clock.textContent(), pausedAt));
  const steppedTo = await clock.textContent();
  await colleague.close();

  await page.getByLabel("System").selectOption("barn");
  await shows(page.getByLabel("Trees"), /^Treesdoze1 agent$/);
  await watch(page, 1);
  const left = await laterTime(page);
  while ((await laterTime(page)) < left + 5.5); // by when the colleague's tab counts as gone
  await press(page, "pasture paused");
  await shows(page.locator(".state"), /Paused/);
  assert.equal(await clock.textContent(), steppedTo);
});

test("a restore that sets the clock back is announced, and the recording from before is kept", async (t) => {
  const { game, page } = await openPasture(t);
  game.type("save");
  await watch(page, 1);
  game.type("whistle 1");
  await shows(card(page, "digest"), /ends in/);
  await laterTime(page);
  await press(page, /Pause/);
  await shows(page.locator(".state"), /Paused/);
  game.type("restore");
  await shows(page.locator("#banner"), /clock has gone back/);
  await shows(card(page, "Eat"), /waits for/);
  assert.equal(await (await listRecordings(page)).count(), 2);
});
