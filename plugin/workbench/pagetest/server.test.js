import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { test } from "node:test";
import {
  card,
  folderWith,
  freeAddress,
  nextFrame,
  openPage,
  press,
  scratch,
  setVariable,
  shows,
  startGame,
  watch,
} from "./rig.js";

/**
 * @import { AddressInfo } from "node:net"
 * @import { TestContext } from "node:test"
 * @import { Page } from "playwright-core"
 */

/** @type {(id: string, leaf?: string) => string} */
const treeFile = (id, leaf = '<Sleep name="doze" msec="1h"/>') => `<root BTCPP_format="4">
  <BehaviorTree ID="${id}">
    <Sequence _skipIf="gait == RUN &amp;&amp; home.x > 99 &amp;&amp; nap > 0">
      ${leaf}
    </Sequence>
  </BehaviorTree>
</root>
`;

/**
 * @param {TestContext} t
 * @param {...string} args
 */
async function startFileGame(t, ...args) {
  const files = folderWith({ "main.xml": treeFile("Main") });
  const game = await startGame(t, "plugin/workbench/internal/filegame", "-trees", files.folder, ...args);
  return { ...files, ...game };
}

/** @type {(t: TestContext, url: string) => Promise<Page>} */
async function openInEditor(t, url) {
  const page = await openPage(t, url);
  await press(page, "Editor");
  await shows(page.getByRole("listbox", { name: "Nodes" }), /Sequence/);
  return page;
}

/** @type {(page: Page, title: string, msec: string) => Promise<void>} */
async function saveWithTime(page, title, msec) {
  await nextFrame(page); // or it might be the debugger's card
  await card(page, title).click();
  await shows(page.getByRole("treeitem", { selected: true }), new RegExp(title));
  await page.locator("#panel").getByLabel("msec", { exact: true }).fill(msec);
  await shows(card(page, title), new RegExp(msec));
  await press(page, "Save");
}

/**
 * Serves a game on another port of loopback, and returns its URL there.
 * @param {TestContext} t
 * @param {string} url
 * @param {string} host what the game is told in the Host header
 */
async function startProxy(t, url, host) {
  const target = new URL(url);
  const server = createServer((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, host };
    const onward = request({ host: target.hostname, port: target.port, method, path, headers, agent: false });
    onward.on("response", (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
      pipeline(answer, outgoing, () => {});
    });
    onward.on("error", () => outgoing.destroy());
    incoming.pipe(onward);
  });
  t.after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {AddressInfo} */ (server.address());
  return `http://game.localhost:${port}/${target.search}`;
}

test("a save reaches the agents after another tool has changed the tree's ID", async (t) => {
  const { url, folder } = await startFileGame(t);
  writeFileSync(join(folder, "main.xml"), treeFile("Boss"));
  const page = await openInEditor(t, url);
  await saveWithTime(page, "doze", "2h");
  await shows(page.locator("#banner"), /Boss: of 3 agents, 3 went on/);
});

for (const [name, args] of Object.entries({ "without a watcher": [], "with a watcher": ["-watch"] })) {
  test(`the folder is deleted and made again, ${name}`, async (t) => {
    const { url, folder, read } = await startFileGame(t, ...args);
    const page = await openInEditor(t, url);
    const banner = page.locator("#banner");
    rmSync(folder, { recursive: true });
    await shows(banner, /main\.xml is gone from the disk/);
    await press(page, "Save");
    await shows(banner, /Main: of 3 agents, 3 went on/);
    assert.equal(read("main.xml"), treeFile("Main"));

    rmSync(folder, { recursive: true });
    mkdirSync(folder);
    writeFileSync(join(folder, "main.xml"), "<root><BehaviorTree");
    await shows(banner, /must be mended in a text editor/);
    writeFileSync(join(folder, "main.xml"), treeFile("Other", '<Sleep name="rest" msec="1h"/>'));
    await saveWithTime(page, "rest", "2h");
    await shows(banner, /Other: of 3 agents/);
    assert.match(read("main.xml"), /"rest" msec="2h"/);
  });
}

test("values are typed as they are shown or as in a tree file", async (t) => {
  const page = await openPage(t, (await startFileGame(t)).url);
  await shows(page.getByLabel("Trees"), /Main/);
  await watch(page, 1);
  const variables = page.getByLabel("Variables");
  for (const [name, text, shown] of /** @type {const} */ ([
    ["home", '{"X":5}', /home\{X: 5, Y: 2\}/],
    ["home", "{X: 6, Y: 7}", /home\{X: 6, Y: 7\}/],
    ["gait", "RUN", /gait1/],
    ["nap", "250", /nap250ms/],
  ])) {
    await setVariable(page, name, text);
    await shows(variables, shown);
    await page.locator(".value-editor").waitFor({ state: "detached" });
  }
  await setVariable(page, "home", "{Y: far}");
  await shows(page.locator(".value-editor"), /in Y, write a number, such as 1\.5/);
});

for (const [name, host] of Object.entries({ "drops the port": "game.localhost", "sends its own name": "backend:80" })) {
  test(`a listed host works behind a proxy that ${name}`, async (t) => {
    const { url } = await startFileGame(t, "-hosts", "game.localhost backend");
    const page = await openInEditor(t, await startProxy(t, url, host));
    await saveWithTime(page, "doze", "2h");
    await shows(page.locator("#banner"), /Main: of 3 agents/);
  });
}

test("opening the page starts a kept token's day again", async (t) => {
  const address = await freeAddress();
  const first = await startFileGame(t, "-workbench", address);
  const tokens = join(scratch, "kaiware");
  const twoDaysAgo = new Date(Date.now() - 48 * 3600_000);
  for (const name of readdirSync(tokens)) utimesSync(join(tokens, name), twoDaysAgo, twoDaysAgo);
  await openPage(t, first.url);
  await first.stop();
  assert.equal((await startFileGame(t, "-workbench", address)).url, first.url);
});
