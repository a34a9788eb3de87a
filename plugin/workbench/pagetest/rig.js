// Real games and a real browser, for the tests. CHROMIUM names the browser if it is not on the PATH, and
// SCREENSHOTS a folder that gets a picture of each test's last page.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/**
 * @import { AddressInfo } from "node:net"
 * @import { TestContext } from "node:test"
 * @import { Locator, Page } from "playwright-core"
 */

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const testGame = "plugin/workbench/internal/testgame";
export const scratch = mkdtempSync(join(tmpdir(), "workbench-"));

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find((file) => existsSync(file)),
  args: ["--disable-gpu", "--disable-quic"],
});

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** @type {WeakMap<TestContext, (() => unknown)[]>} */
const cleanups = new WeakMap();

/**
 * Like t.after, but the last comes first, and all are run.
 * @param {TestContext} t
 * @param {() => unknown} cleanup
 */
function atEnd(t, cleanup) {
  /** @type {(() => unknown)[]} */
  const list = cleanups.get(t) ?? [];
  /** @returns {Promise<unknown>} */
  const runAll = async () => list.length && Promise.resolve().then(list.pop()).finally(runAll);
  if (!list.length) t.after(runAll);
  list.push(cleanup);
  cleanups.set(t, list);
}

/** Returns an address on loopback for a game that must have the same one after a restart. */
export async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/**
 * Runs a Go program of the repository until the test ends, and waits for its URL.
 * @param {TestContext} t
 * @param {string} program
 * @param {...string} args
 */
export async function startGame(t, program, ...args) {
  const binary = join(scratch, program.replaceAll("/", "-"));
  if (!existsSync(binary)) execFileSync("go", ["build", "-o", binary, `./${program}`], { cwd: repository });
  const env = { ...process.env, XDG_CACHE_HOME: scratch };
  const child = spawn(binary, args, { cwd: scratch, env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const stop = () => child.kill("SIGKILL") && exited;
  atEnd(t, stop);
  const failed = exited.then(() => [""]);
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  assert.match(url, /^http:/, `${program} printed no URL`);
  return { url: String(url), stop, type: (/** @type {string} */ line) => child.stdin.write(`${line}\n`) };
}

/**
 * Opens a page. The test fails if its scripts throw, break the content policy, or ask another host for anything.
 * @param {TestContext} t
 * @param {string} url
 */
export async function openPage(t, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
  page.on("request", (request) => request.url().includes(new URL(url).host) || faults.push(request.url()));
  atEnd(t, async () => {
    const folder = process.env.SCREENSHOTS;
    if (folder && !page.isClosed())
      await page.screenshot({ path: join(folder, `${t.name.replaceAll(/\W+/g, "-")}.png`) });
    await page.context().close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/**
 * Waits until the page has drawn what the last key or click has done.
 * @param {Page} page
 */
export const nextFrame = (page) => page.evaluate(() => new Promise(requestAnimationFrame));

/**
 * Repeats a check until it no longer throws.
 * @param {() => unknown} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + 15_000; ; await setTimeout(40)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Waits until the text of an element matches.
 * @param {Locator} locator
 * @param {RegExp} pattern
 */
export const shows = (locator, pattern) =>
  eventually(async () => assert.match((await locator.textContent()) ?? "", pattern));

/**
 * Returns the first card with a title.
 * @param {Page} page
 * @param {string} title
 */
export const card = (page, title) =>
  page
    .getByRole("treeitem")
    .filter({ has: page.locator(".title b").getByText(title, { exact: true }) })
    .first();

/**
 * @param {Page | Locator} within
 * @param {string | RegExp} name
 */
export const press = (within, name) => within.getByRole("button", { name, exact: true }).first().click();

/**
 * @param {Page} page
 * @param {number} agent
 */
export async function watch(page, agent) {
  await page.getByPlaceholder("Watch #…").fill(String(agent));
  await page.keyboard.press("Enter");
  await shows(page.locator("#panel"), new RegExp(`Agent #${agent}(?!\\d)`));
}

/** @type {(page: Page, name: string, text: string) => Promise<void>} */
export async function setVariable(page, name, text) {
  await press(page, `Edit ${name}`);
  await page.getByLabel(`Value for ${name}`).fill(text);
  await page.keyboard.press("Enter");
}

/** @type {(page: Page, title: string) => Promise<string | null>} */
export const statusOf = (page, title) => card(page, title).locator(".glyph").getAttribute("aria-label");

/**
 * Opens the small world of testgame/pasture.go, and waits until its agents are counted.
 * @param {TestContext} t
 * @param {...string} args
 */
export async function openPasture(t, ...args) {
  const game = await startGame(t, testGame, "-pasture", ...args);
  const page = await openPage(t, game.url);
  await page.setViewportSize({ width: 1280, height: 800 });
  await shows(page.getByLabel("Trees"), /sheep21 agents/);
  return { game, page };
}

/**
 * Shows the crowd of a tree, and sets a breakpoint for any agent.
 * @type {(page: Page, tree: RegExp, node: string, verb: string) => Promise<void>}
 */
export async function breakForAny(page, tree, node, verb) {
  await press(page, /^Crowd/);
  await press(page.getByLabel("Trees"), tree);
  await card(page, node).click();
  await shows(page.locator("#node h2"), new RegExp(node));
  await Promise.all([breakpointsTold(page), press(page, `Break when it ${verb} for any agent`)]);
}

/**
 * Waits until the game has next taken the page's breakpoints.
 * @param {Page} page
 * @param {string} [node] that the first of them must be on
 */
export function breakpointsTold(page, node = "") {
  const start = `{"do":"break","breakpoints":[{"node":"${node}`;
  return page.waitForResponse((response) => response.ok() && Boolean(response.request().postData()?.startsWith(start)));
}

/**
 * Waits until the game's clock has moved on, and returns it in seconds.
 * @param {Page} page
 */
export async function laterTime(page) {
  const now = async () => Number(await page.getByLabel("Time", { exact: true }).getAttribute("max"));
  const before = await now();
  await eventually(async () => assert.ok((await now()) > before + 0.1));
  return now();
}

/** @type {(page: Page, time: number) => Promise<void>} */
export const scrubTo = (page, time) =>
  page.getByLabel("Time", { exact: true }).evaluate((slider, value) => {
    Object.assign(slider, { value }).dispatchEvent(new Event("input", { bubbles: true }));
  }, time);

/** @type {(page: Page, file: string) => Promise<void>} */
export async function openRecording(page, file) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open a recording")]);
  await chooser.setFiles(file);
}

/** @param {Record<string, string | Uint8Array>} [files] or else the meadow's */
export function folderWith(files) {
  const folder = mkdtempSync(join(scratch, "trees-"));
  if (!files) cpSync(join(repository, "demo/sim/trees"), folder, { recursive: true });
  for (const [name, text] of Object.entries(files ?? {})) writeFileSync(join(folder, name), text);
  return { folder, read: (/** @type {string} */ name) => readFileSync(join(folder, name), "utf8") };
}

/** @type {(t: TestContext, folder: string, addr?: string) => ReturnType<typeof startGame>} */
export const startEditor = (t, folder, addr = ":0") => startGame(t, "tree/cmd/bt", "edit", "-addr", addr, folder);

/** @type {(t: TestContext, folder: string) => Promise<Page>} */
export async function openEditor(t, folder) {
  const page = await openPage(t, (await startEditor(t, folder)).url);
  await shows(page.getByRole("listbox", { name: "Nodes" }), /Sequence/);
  return page;
}
