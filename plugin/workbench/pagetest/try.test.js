import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { card, folderWith, nextFrame, openEditor, openPage, press, repository, shows, startGame } from "./rig.js";

/** @import { Page } from "playwright-core" */

/** @type {(folder: string) => string} it throws if a scenario fails */
const btTest = (folder) =>
  execFileSync("go", ["run", "./tree/cmd/bt", "test", "-v", folder], { cwd: repository, encoding: "utf8" });

/** @type {(page: Page, file: string) => Promise<void>} */
async function beginTry(page, file) {
  await page.getByLabel("File", { exact: true }).selectOption(file);
  await press(page, "Try");
  await shows(page.locator("#panel"), /No frame has run yet/);
}

/** @type {(page: Page, label: string, text: string) => Promise<void>} */
async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

/** @type {(page: Page, title: string, file: string) => Promise<void>} */
async function saveScenario(page, title, file) {
  if (!(await page.getByRole("dialog").count())) await press(page, "Save as a scenario");
  await page.getByLabel("What it shows").fill(title);
  await enter(page, "New file", file);
}

/** @param {Page} page */
const running = (page) => page.getByRole("region", { name: "Running" });

test("a wolf is tried with no game, and what was done is a scenario that passes", async (t) => {
  const { folder, read } = folderWith();
  const page = await openEditor(t, folder);
  await beginTry(page, "wolf.xml");
  await page.getByLabel("What Pose does").selectOption("succeeds");
  await shows(running(page), /Wander/);
  await shows(card(page, "close"), /false hunger = 0/);
  await page.getByLabel("Output prey of Sniff").fill("lamb");
  await enter(page, "Output gap of Sniff", "200");
  await shows(page.getByLabel("Variables and sensors"), /gap200.*preylamb/);
  await enter(page, "Set hunger", "lots");
  await shows(page.locator("#notices"), /"lots"/);
  await enter(page, "Set hunger", "2");
  await shows(card(page, "scent"), /true hunger = 2, gap = 200/);
  await shows(page.locator("#decisions"), /Wander■ is aborted by scent/);
  await enter(page, "Output gap of Sniff", "90");
  await press(page, "Succeed Snarl");
  await press(page, "Fail pounce/Chase");
  await shows(card(page, "pant"), /▶/);
  await press(page, /Resume/);
  await shows(page.locator(".clock"), /0:00\.[3-9]|0:0[1-9]/);

  const shipped = read("wolf.scenario");
  await saveScenario(page, "it pants # after a miss", "wolf.scenario");
  await shows(page.getByRole("dialog"), /there is a file wolf\.scenario already/);
  assert.equal(read("wolf.scenario"), shipped);
  await saveScenario(page, "it pants # after a miss", "miss.scenario");
  await shows(page.locator("#notices"), /Saved miss\.scenario, and it passes/);
  assert.match(
    read("miss.scenario"),
    /^tree wolf\.xml Wolf\n.*Sniff runs with prey=lamb gap=200\n.*Snarl succeeds now\n/s,
  );
  assert.match(btTest(folder), /PASS: it pants # after a miss/);
});

test("a try takes sensors, fields and events, and restarts", async (t) => {
  const page = await openEditor(t, folderWith().folder);
  await page.emulateMedia({ colorScheme: "dark" });
  await beginTry(page, "sheep.xml");
  await press(page, "Run a frame after each step");
  await page.getByLabel("Set can_breed").selectOption("true");
  await enter(page, "Set home", "X=3 Y=4");
  await enter(page, "Any step", "Pose succeeds");
  await shows(page.getByLabel("Steps"), /set can_breed = true\nset home\.X = 3\nset home\.Y = 4\nPose succeeds/);
  await shows(page.locator(".clock"), /0:00\.000/);
  await press(page, "Step");
  await shows(running(page), /Wander/);
  await press(page, "Restart");
  await shows(page.locator("#panel"), /No frame has run yet.*can_breednot set/);
  await press(page, "Step");
  await shows(running(page), /stroll\/Pose/);
  await enter(page, "Payload of alarm", "X=1");
  await shows(running(page), /Pose#4/);
  await shows(page.locator("#decisions"), /alarm◆ arrives/);
  await card(page, "calm").click();
  await shows(page.getByLabel("Outcomes"), /Starts1Successes0Failures0Aborts1/);
});

const markup = "<img src=x onerror=alert(1)> # 1";
const guardXml = `<root BTCPP_format="4">
  <BehaviorTree ID="Guard">
    <ReactiveFallback>
      <Sequence><SeesEnemy/><Shout name="&lt;img src=x&gt;"/></Sequence>
      <WaitUntil if="word == 'go'"/>
    </ReactiveFallback>
  </BehaviorTree>
  <TreeNodesModel><Condition ID="SeesEnemy"/><Action ID="Shout"/></TreeNodesModel>
  <Vocabulary><Variable name="word" type="std::string"/></Vocabulary>
</root>`;

test("a try runs the unsaved tree, shows its mistakes, and keeps markup as text", async (t) => {
  const { folder, read } = folderWith({ "guard.xml": guardXml });
  const page = await openEditor(t, folder);
  await card(page, "WaitUntil").click();
  await nextFrame(page);
  const condition = page.locator("#panel").getByLabel("if", { exact: true });
  await condition.fill("wrd == 'stop'");
  await press(page, "Try");
  await shows(page.locator("#notices"), /guard\.xml:5:\d+: .*"wrd"/);
  await condition.fill("word == 'stop'");
  await press(page, "Try");
  await shows(page.locator("#tabs"), /Trying Guard guard\.xml, unsaved/);
  await enter(page, "Set word", markup);
  await shows(page.getByLabel("Variables and sensors"), /"<img src=x onerror=alert\(1\)> # 1"/);
  await press(page, "SeesEnemy is true");
  await shows(running(page), /<img src=x>/);
  assert.equal(await page.locator("img").count(), 1); // the logo
  await press(page, "SeesEnemy is false");
  await press(page, 'Fail "<img src=x>"');
  await enter(page, "Set word", "stop");
  await shows(card(page, "WaitUntil"), /✓/);

  await saveScenario(page, markup, "guard.scenario");
  await shows(page.locator("#notices"), /Saved guard\.scenario, but it fails: .*Save guard\.xml too/s);
  await press(page, "Back to the editor");
  await press(page, "Save");
  await shows(page.locator("#banner"), /Saved guard\.xml/);
  assert.ok(read("guard.scenario").includes(`set word = "${markup}"`));
  assert.ok(btTest(folder).includes(`PASS: ${markup}`));
});

test("a try leaves the game, and what the page watches in it, alone", async (t) => {
  const { url } = await startGame(t, "demo", "-headless", "-workbench", ":0", "-trees", folderWith().folder);
  const [page, other] = [await openPage(t, url), await openPage(t, url)];
  await press(page.getByLabel("Longest in one node"), /^#/);
  await shows(page.locator("#panel"), /Agent #\d+/);
  await press(page, "Editor");
  await beginTry(page, "wolf.xml");
  await shows(page.locator(".state"), /Paused/);
  await other.reload();
  await shows(other.locator(".state"), /Live/);
  assert.equal(await other.getByLabel("System").count(), 0);
  await page.keyboard.press("e");
  await press(page, "Debugger");
  await shows(page.locator(".state"), /Live/);
  await shows(page.locator("#panel"), /Agent #\d+/);
});
