// What is clean in the editor passes bt check, and an edit changes only what was meant.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fill, pick, save, selected, small } from "./editor-rig.js";
import { card, eventually, folderWith, openEditor, press, repository, shows, startGame } from "./rig.js";

/** @import { Page } from "playwright-core" */

/** @param {string} file It throws on a mistake or a warning. */
const btCheck = (file) => execFileSync("go", ["run", "./tree/cmd/bt", "check", "-strict", file], { cwd: repository });

/** @type {(page: Page, id: string) => Promise<void>} */
async function showTree(page, id) {
  await press(page.locator("#tabs"), id);
  await shows(page.locator("#panel h2"), new RegExp(`^Tree ${id}$`));
}

const threeTrees = `<root BTCPP_format="4">
<BehaviorTree ID="Main"><Sequence><SubTree ID="One"/><SubTree ID="Two"/><!--off <SubTree ID="One"/> --></Sequence></BehaviorTree>
<BehaviorTree ID="One"><AlwaysSuccess/></BehaviorTree>
<BehaviorTree ID="Two"><AlwaysFailure/></BehaviorTree>
<TreeNodesModel><SubTree ID="One"/></TreeNodesModel>
</root>`;

test("the game starts after a subtree has been made and switched off", async (t) => {
  const { folder, read } = folderWith();
  const page = await openEditor(t, folder);
  await page.getByLabel("File", { exact: true }).selectOption("wolf.xml");
  await shows(page.getByRole("listbox", { name: "Nodes" }), /Snarl/);
  await card(page, "pounce").click();
  await page.keyboard.press("t");
  await press(page, "OK");
  await shows(selected(page), /pounceSubTree/);
  await press(page, "Switch off");
  await shows(selected(page), /off/);
  await save(page);
  assert.match(read("wolf.xml"), /main_tree_to_execute="Wolf"/);
  await startGame(t, "demo", "-headless", "-workbench", ":0", "-trees", folder);

  await showTree(page, "Wolf");
  await page.getByLabel("Main tree").selectOption("");
  await shows(page.locator("#node"), /the main tree could be any of Wolf, pounce/);
});

test("a new file includes a model, and an include is made only when it is confirmed", async (t) => {
  const { folder, read } = folderWith();
  const page = await openEditor(t, folder);
  await press(page, "New file");
  await page.getByLabel("The game's nodes from").selectOption("wolf_nodes.xml");
  await page.getByLabel("Its name in the folder").fill("old fox");
  await press(page, "OK");
  await shows(page.locator("#panel"), /Tree old_fox/);
  await shows(page.getByRole("listbox", { name: "Nodes" }), /Snarl/);
  await pick(page, "a", "Wander");
  await fill(page, "range", "5");
  await save(page);
  btCheck(join(folder, "old fox.xml"));

  await showTree(page, "old_fox");
  await press(page, "Remove the include");
  await shows(page.locator("#node"), /bt check fails on old fox\.xml.*"Wander"/);
  await press(page, "Include another file");
  for (const key of ["ArrowDown", "ArrowUp", "ArrowDown"]) await page.getByLabel("The file to include").press(key);
  await press(page, "OK");
  await shows(page.locator("#panel"), /wolf_nodes\.xml/);
  await save(page);
  assert.deepEqual(read("old fox.xml").match(/<include.*/g), ['<include path="wolf_nodes.xml"/>']);
});

test("a tree cannot take an ID that is in use, and its calls and model follow a new one", async (t) => {
  const { folder, read } = folderWith({ "a.xml": threeTrees, "b.xml": small.replace("Main", "Greet") });
  const page = await openEditor(t, folder);
  await showTree(page, "One");
  const id = page.getByLabel("ID", { exact: true });
  for (const taken of ["Two", "Greet"]) {
    await id.fill(taken);
    await id.press("Enter");
    await shows(page.locator("#notices"), new RegExp(`has a tree "${taken}" already`));
    await eventually(async () => assert.equal(await id.inputValue(), "One"));
  }
  await id.fill("First");
  await save(page);
  assert.equal(read("a.xml"), threeTrees.replaceAll("One", "First"));
});

test("a subtree gets an ID without spaces, and cuts off no variable", async (t) => {
  const xml = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence name="count up">
<Script code="_n := 0"/><Script name="add" code="_n += 1"/></Sequence></BehaviorTree></root>`;
  const page = await openEditor(t, folderWith({ "a.xml": xml }).folder);
  await card(page, "add").click();
  await page.keyboard.press("t");
  await press(page, "OK");
  await shows(page.locator("#notices"), /shares _n with the rest of its tree/);
  await card(page, "count up").click();
  await page.keyboard.press("t");
  await press(page, "OK");
  await shows(selected(page), /count_upSubTree/);
});

test("Tab leaves text as it was typed", async (t) => {
  const xml = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence><Script code="hunger := 1"/>
<Log name="one" message="x"/><Log name="two" message="x"/><Script name="three" code="x := 1"/></Sequence></BehaviorTree></root>`;
  const { folder, read } = folderWith({ "a.xml": xml });
  const page = await openEditor(t, folder);
  const typed = [
    ["one", "message", "I feel hunger"],
    ["two", "message", "hunger"],
    ["three", "code", "x := 'hun"],
  ];
  for (const [title, port, text] of typed) {
    await card(page, title).click();
    await fill(page, port, text);
    await page.keyboard.press("Tab");
    await save(page);
    assert.ok(read("a.xml").includes(`name="${title}" ${port}="${text}"`), read("a.xml"));
  }
});

test("a double click deletes one tree, and keeps one backup", async (t) => {
  const { folder, read } = folderWith({ "a.xml": threeTrees });
  const page = await openEditor(t, folder);
  /** @param {string} name of a button that stays where it is */
  const doubleClick = (name) =>
    page.getByRole("button", { name }).evaluate((button) => {
      for (const detail of [1, 2]) button.dispatchEvent(new MouseEvent("click", { detail, bubbles: true }));
    });
  await showTree(page, "Two");
  await doubleClick("Delete the tree");
  await shows(page.locator("#node"), /no tree "Two"/);
  writeFileSync(join(folder, "a.xml"), small);
  await doubleClick("Keep the one on disk");
  await shows(page.locator("#banner"), /The other version is in a\.mine\.xml/);
  await save(page); // which comes after all that the clicks have begun
  assert.deepEqual(readdirSync(folder), ["a.mine.xml", "a.xml"]);
  assert.equal(read("a.mine.xml"), threeTrees.replace(/\n<BehaviorTree ID="Two">.*/, ""));
});

test("a node's comment is cut and pasted with it", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const page = await openEditor(t, folder);
  await card(page, "one").click();
  await page.keyboard.press("Control+x");
  await shows(selected(page), /twoSleep:4/);
  await page.keyboard.press("Control+v");
  await shows(selected(page), /oneSleep:6/);
  await save(page);
  assert.equal(read("a.xml"), small.replace(/(\t+<!--.*\r\n.*\r\n)(.*\r\n)/, "$2$1"));
});

test("a state's name that is not confirmed outlasts a reload", async (t) => {
  const xml = `<root BTCPP_format="4"><BehaviorTree ID="Main"><StateMachine>
<State name="calm" on_success="calm"><Sleep msec="1"/></State></StateMachine></BehaviorTree></root>`;
  const { folder, read } = folderWith({ "a.xml": xml });
  const page = await openEditor(t, folder);
  await card(page, "calm").click();
  await fill(page, "name", "idle");
  await page.reload();
  await shows(selected(page), /idle/);
  await save(page);
  assert.equal(read("a.xml"), xml.replaceAll("calm", "idle"));
});
