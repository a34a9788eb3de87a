// The page shows only what happened.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import {
  breakForAny,
  card,
  eventually,
  laterTime,
  nextFrame,
  openPage,
  openPasture,
  press,
  scrubTo,
  setVariable,
  shows,
  startGame,
  statusOf,
  testGame,
  watch,
} from "./rig.js";

/**
 * @import { AddressInfo, Socket } from "node:net"
 * @import { TestContext } from "node:test"
 * @import { Page } from "playwright-core"
 */

/**
 * Returns a way to a game that can be cut.
 * @param {TestContext} t
 * @param {string} url
 */
async function relayTo(t, url) {
  const address = new URL(url);
  const port = Number(address.port);
  /** @type {Socket[]} */
  const sockets = [];
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(port, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => socket.destroy()));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => {
    isCut = true;
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  t.after(() => cut() ?? server.close());
  address.port = String(/** @type {AddressInfo} */ (server.address()).port);
  return { url: address.href, cut, mend: () => (isCut = false) };
}

/**
 * Waits until the timeline draws a text.
 * @type {(page: Page, text: string) => Promise<unknown>}
 */
const timelineDraws = (page, text) =>
  page.evaluate(async (wanted) => {
    const pen = /** @type {HTMLCanvasElement} */ (document.querySelector(".lanes canvas")).getContext("2d");
    await new Promise((resolve) => {
      Object.assign(pen ?? {}, { fillText: (/** @type {string} */ drawn) => drawn === wanted && resolve(drawn) });
    });
    Reflect.deleteProperty(pen ?? {}, "fillText");
  }, text);

test("nothing is shown for the time before a watch, or in which the link was cut", async (t) => {
  const game = await startGame(t, testGame, "-pasture");
  const relay = await relayTo(t, game.url);
  const page = await openPage(t, relay.url);
  const panel = page.locator("#panel");
  await watch(page, 2);
  const early = await laterTime(page);
  await laterTime(page);
  await watch(page, 1);
  await scrubTo(page, early);
  await shows(panel, /Agent #1.*Nothing was recorded of it at/);
  assert.equal(await page.locator(".card.is-Running").count(), 0);
  await press(page, "Live");
  const known = await laterTime(page);
  await laterTime(page); // or the cut could begin at that very time

  relay.cut();
  await shows(page.locator("#banner"), /cannot be reached/);
  await press(page, "Live"); // so that the slider is drawn with the last time that was heard
  await nextFrame(page);
  const cutAt = Number(await page.getByLabel("Time", { exact: true }).getAttribute("max"));
  game.type("whistle 1");
  relay.mend();
  await shows(card(page, "digest"), /ends in/);
  await laterTime(page); // or the slider could still end at the cut
  await scrubTo(page, cutAt + 0.01);
  await shows(panel, /Nothing was recorded of it at/);
  await scrubTo(page, known);
  await shows(panel, /Running at.*Eat/);
});

test("a hit in an unwatched agent shows its parents running, and a cooldown its end", async (t) => {
  const { game, page } = await openPasture(t);
  await breakForAny(page, /^wolf/, "Eat", "ends");
  game.type("whistle 1");
  await shows(page.locator("#banner"), /agent #1Eat/);
  const statuses = await Promise.all(["day", "hunt", "Eat", "digest"].map((title) => statusOf(page, title)));
  assert.deepEqual(statuses, ["Running", "Running", "Success", "Idle"]);
  await shows(page.getByLabel("Variables"), /cooldown biteat 1h[\d.ms]+, in 60 min/);
});

test("the longest stays are of those who wait, and not of loops or holders", async (t) => {
  const { page } = await openPasture(t);
  const longest = page.getByLabel("Longest in one node");
  await shows(longest, /#8Claim/);
  assert.doesNotMatch((await longest.textContent()) ?? "", /loop|#7Claim/);
});

test("a list stands still under the pointer", async (t) => {
  const { game, page } = await openPasture(t);
  const list = page.getByLabel("Agents here");
  await press(page.getByLabel("Trees"), /^sheep/);
  await card(page, "Graze").click();
  await shows(list, /first#2/);
  await list.getByRole("button").first().hover();
  game.type("remove 2");
  await shows(page.locator(".tiles").first(), /^Agents27/);
  const clock = async () => Number((await page.locator(".clock").textContent())?.replace(":", ""));
  const removedAt = await clock();
  await eventually(async () => assert.ok((await clock()) > removedAt + 1));
  await shows(list, /21 of 21 agents.*first#2/);
  await page.mouse.move(0, 0);
  await shows(list, /20 of 20 agents.*first#9/);
});

test("errors keep their numbers apart, and those of another system are marked", async (t) => {
  const { game, page } = await openPasture(t);
  const errors = page.getByLabel("Errors");
  for (const line of ["status 9 404", "status 10 500", "status 11 500"]) game.type(line);
  await shows(errors, /2× the server said 500.*1× the server said 404/);
  for (const agent of [12, 13, 14, 15, 16]) game.type(`status ${agent} ${agent}`);
  await shows(errors, /3× with various numbers, last: the server said 16/);
  game.type("fire");
  await press(page, /^barn ⚠.? 1$/);
  await shows(errors, /the barn is on fire/);
});

test("a closed system and a refused page are not a game that is gone", async (t) => {
  const { game, page } = await openPasture(t);
  const banner = page.locator("#banner");
  await page.getByLabel("System").selectOption("barn");
  await shows(page.getByLabel("Trees"), /^Treesdoze1 agent$/);
  const said = await banner.evaluateHandle((element) => {
    /** @type {unknown[]} */
    const texts = [];
    const options = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => texts.push(element.textContent)).observe(element, options);
    return texts;
  });
  game.type("close");
  await shows(banner, /"barn" is closed/);
  game.type("open");
  await shows(banner, /"barn" has begun anew/);
  await page.route("**/events?*", (route) => route.fulfill({ status: 429, body: "16 pages are open" }));
  await page.getByLabel("System").selectOption("pasture");
  await shows(banner, /refuses this page: 16 pages are open/);
  await shows(page.locator(".state"), /Refused/);
  assert.doesNotMatch(String(await said.jsonValue()), /gone/);
});

test("a pick in a pause has a hint, an abort names its event, and a death is on the timeline", {
  timeout: 120_000,
}, async (t) => {
  const { game, page } = await openPasture(t);
  await press(page, /Pause/);
  await shows(page.locator(".state"), /Paused/);
  await watch(page, 2);
  await shows(page.locator("#panel"), /Press Step/);
  await press(page, "Send alarm");
  await shows(page.getByRole("region", { name: "Events" }), /waiting/);
  await press(page, "Step");
  await shows(card(page, "Graze"), /aborted by the event alarm/);
  await shows(page.locator("#decisions"), /calm■ is aborted by the event alarm/);
  assert.equal(await page.locator(".advice").count(), 0);
  game.type("remove 2");
  await press(page, /Resume/);
  await timelineDraws(page, "is gone");
});

test("an edit in the past says that it changed the present, in a notice that covers no bar", async (t) => {
  const { page } = await openPasture(t);
  await watch(page, 2);
  const past = await laterTime(page);
  await laterTime(page);
  await scrubTo(page, past);
  await setVariable(page, "status", "0");
  const notice = page.locator(".notice", { hasText: "That changed the present" });
  const covered = await notice.evaluate((element) => {
    const own = element.getBoundingClientRect();
    const isCovered = (/** @type {Element} */ bar) => {
      const { left, right, top, bottom } = bar.getBoundingClientRect();
      return left < own.right && own.left < right && top < own.bottom && own.top < bottom;
    };
    return [...document.querySelectorAll("body > :not(#stage), #tools")].filter(isCovered).map(({ id }) => id);
  });
  assert.deepEqual(covered, []);
});
