import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fill, pick, save, selected, small } from "./editor-rig.js";
import {
  card,
  eventually,
  folderWith,
  freeAddress,
  nextFrame,
  openEditor,
  openPage,
  press,
  shows,
  startEditor,
  startGame,
} from "./rig.js";

test("a designer gives the running wolves a nap", async (t) => {
  const { folder, read } = folderWith();
  const before = read("wolf.xml");
  const page = await openPage(t, (await startGame(t, "demo", "-headless", "-workbench", ":0", "-trees", folder)).url);
  await press(page, /^Wolf/);
  await card(page, "scent").click();
  await press(page, "Edit");
  await shows(page.getByRole("listbox", { name: "Nodes" }), /ChaseGoes after a sheep/);
  await shows(selected(page), /scent/);

  await pick(page, "a", "Case");
  await eventually(async () => assert.equal(await page.locator(":focus").getAttribute("name"), "if"));
  await page.keyboard.type("hun");
  await shows(page.getByRole("listbox", { name: "Completions" }), /hungervariable int/);
  await page.keyboard.press("Tab");
  await page.keyboard.type(" < 1 && gapp > 0");
  await shows(page.locator("#panel"), /gapp.*did you mean "gap"/);
  await save(page);
  await shows(page.locator("#banner"), /The game keeps the old Wolf: wolf\.xml:\d+/);
  await fill(page, "if", "hunger < 1 && gap > 0");
  await fill(page, "name", "full");
  await pick(page, "a", "Pose");
  await page.getByLabel("as", { exact: true }).selectOption("resting");
  await pick(page, "a", "Sleep");
  await fill(page, "msec", "8s");
  await eventually(async () => assert.equal(await page.locator("#node").textContent(), ""));
  await save(page);
  await shows(page.locator("#banner"), /Wolf: of 100 agents, 100 went on and 0 restarted a branch/);
  const nap = `        <Case name="full" if="hunger &lt; 1 &amp;&amp; gap > 0">
          <Sequence>
            <Pose as="resting"/>
            <Sleep msec="8s"/>
          </Sequence>
        </Case>
`;
  assert.equal(read("wolf.xml"), before.replace('        <Sequence name="prowl">', `${nap}$&`));

  await press(page, "Debugger");
  await shows(card(page, "full"), /Case:36[1-9]/);
  await press(page, "Editor");
  await nextFrame(page); // or it might be the debugger's card
  await card(page, "full").click();
  await page.keyboard.press("o");
  await shows(selected(page), /off/);
  await save(page);
  await shows(page.locator("#banner"), /[1-9]\d* restarted a branch/);
});

test("nodes are dragged, and nothing else in the file changes", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const page = await openEditor(t, folder);
  await card(page, "two").dragTo(card(page, "one"), { targetPosition: { x: 60, y: 3 }, steps: 4 });
  await shows(selected(page), /two.*:4/);
  await card(page, "one").dragTo(card(page, "three"), { steps: 4 });
  await shows(selected(page), /one.*:8/);
  await page
    .getByRole("option", { name: /^Inverter/ })
    .dragTo(card(page, "two"), { targetPosition: { x: 60, y: 40 }, steps: 4 });
  await shows(selected(page), /Inverter.*takes one child/);
  await page.keyboard.press("Delete");
  await shows(selected(page), /three/);
  await press(page, "XML");
  await shows(page.locator("#xml .marked").first(), /<Fallback name="three">/);
  await save(page);
  const one = `\t\t\t<!-- rest first -->\r\n\t\t\t<Sleep name="one" msec='1' _odd="kept"/>\r\n`;
  assert.equal(
    read("a.xml"),
    small.replace(one, "").replace("\t\t\t</Fallback>", `${one.replaceAll("\t<", "\t\t<")}$&`),
  );
});

test("seeded random keys keep the diagram as the file is, and are all undone", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const page = await openEditor(t, folder);
  const keys =
    "ArrowDown ArrowDown ArrowDown ArrowUp Alt+ArrowUp Alt+ArrowDown Alt+ArrowLeft Alt+ArrowRight d d o u Delete Control+c Control+x Control+v".split(
      " ",
    );
  let seed = 7;
  const draw = (/** @type {number} */ n) => {
    seed = (seed * 48271) % 2147483647;
    return seed % n;
  };
  await page.getByRole("tree").focus();
  for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key, { delay: 40 });
  for (let i = 0; i < 120; i++) {
    if (i % 12 === 5) {
      await page.keyboard.press("awr"[draw(3)]);
      await page.keyboard.type("Fallback\n");
    } else {
      await page.keyboard.press(keys[draw(keys.length)], { delay: 30 });
    }
  }
  await save(page);
  assert.notEqual(read("a.xml"), small);
  await page.setViewportSize({ width: 5000, height: 3000 });
  await page.keyboard.press("f");
  const elements = (read("a.xml").match(/<[A-Z]/g) ?? []).length;
  await eventually(async () => assert.equal(await page.getByRole("treeitem").count(), elements));
  await page.setViewportSize({ width: 1440, height: 900 });
  for (let i = 0; i < 120; i++) await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+s");
  await eventually(() => assert.equal(read("a.xml"), small));
});

test("subtrees and files are made and stepped into, and markup stays text", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const page = await openEditor(t, folder);
  await card(page, "three").click();
  await page.keyboard.press("t");
  await page.getByLabel("The ID of the new tree").fill('<b>"x"');
  await page.keyboard.press("Enter");
  await shows(selected(page), /<b>"x"SubTree/);
  await page.keyboard.press("Enter");
  await shows(page.getByRole("tree"), /AlwaysFailure/);
  await page.keyboard.press("b");
  await shows(selected(page), /SubTree/);
  await save(page);
  assert.match(read("a.xml"), /<BehaviorTree ID="&lt;b>&quot;x&quot;">\r\n\t\t<Fallback name="three">/);

  await press(page, "New file");
  await page.keyboard.type("more/b\n");
  await shows(page.locator("#panel"), /Tree b/);
  await press(page, "Include another file");
  await press(page, "OK");
  await shows(page.locator("#panel"), /\.\.\/a\.xml/);
  await shows(page.getByRole("listbox", { name: "Nodes" }), /MainA SubTree/);
  await pick(page, "a", "Main");
  await save(page);
  assert.match(
    read("more/b.xml"),
    /<include path="..\/a.xml"\/>\n {2}<BehaviorTree ID="b">\n {4}<SubTree ID="Main"\/>/,
  );
  await page.keyboard.press("Enter");
  await shows(page.locator("#panel"), /Tree Main/);
});

test("unsaved work outlasts a reload and a restart, and a change on disk loses neither version", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const address = await freeAddress();
  const first = await startEditor(t, folder, address);
  const page = await openPage(t, first.url);
  await card(page, "two").click();
  await fill(page, "msec", "22");
  await shows(card(page, "two"), /22/);
  await first.stop();
  await shows(page.locator("#banner"), /Unsaved work is kept/);
  const theirs = small.replace("rest first", "theirs");
  writeFileSync(join(folder, "a.xml"), theirs);
  await startEditor(t, folder, address);
  await page.reload();
  await shows(card(page, "two"), /22/);
  await shows(page.locator("#banner"), /a\.xml has changed on disk/);
  await press(page, "Save");
  await shows(page.locator("#notices"), /is not saved/);
  await press(page, "Keep mine");
  await shows(page.locator("#banner"), /The other version is in a\.theirs\.xml/);
  assert.deepEqual(readdirSync(folder).map(read), [theirs, small.replace('"2"', '"22"')]);

  writeFileSync(join(folder, "a.xml"), small.replace("two", "later"));
  await shows(page.getByRole("tree"), /later/);
});

test("what is typed at once after a pick, or while the workbench is gone, reaches the file", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const address = await freeAddress();
  const first = await startEditor(t, folder, address);
  const page = await openPage(t, first.url);
  await shows(page.getByRole("listbox", { name: "Nodes" }), /Sequence/);
  await card(page, "two").click();
  await page.keyboard.type("aInverter\naScript\ndozing := 1");
  await shows(selected(page), /dozing := 1/);
  await first.stop();
  await shows(page.locator("#banner"), /Unsaved work is kept/);
  await page.keyboard.type("2");
  await card(page, "two").click();
  await card(page, "Script").click();
  await page.getByLabel("code", { exact: true }).press("End");
  await page.keyboard.type("3");
  await startEditor(t, folder, address);
  await save(page);
  assert.match(read("a.xml"), /msec="2"\/>\s*<Inverter>\s*<Script code="dozing := 123"\/>\s*<\/Inverter>\s*<Fallback/);
});

test("what is typed while the workbench is gone outlasts a new token", async (t) => {
  const { folder } = folderWith({ "a.xml": small });
  const first = await startEditor(t, folder);
  const page = await openPage(t, first.url);
  await card(page, "two").click();
  await first.stop();
  await fill(page, "msec", "22");
  const second = await startEditor(t, folder, new URL(first.url).host);
  await shows(page.locator("#banner"), /the token is missing or wrong/);
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(second.url);
  await shows(card(page, "two"), /22/);
});

test("two picks in a row leave the keyboard working", async (t) => {
  const page = await openEditor(t, folderWith({ "a.xml": small }).folder);
  await card(page, "two").click();
  await page.getByRole("option", { name: /^AlwaysSuccess/ }).evaluate((option) => {
    for (let i = 0; i < 2; i++) option.dispatchEvent(new MouseEvent("click"));
  });
  await shows(selected(page), /AlwaysSuccess:8/);
  await save(page);
});

test("a field follows a change on disk, and an undo of that says so", async (t) => {
  const { folder, read } = folderWith({ "a.xml": small });
  const page = await openEditor(t, folder);
  await card(page, "two").click();
  await page.getByLabel("msec").focus();
  writeFileSync(join(folder, "a.xml"), small.replace('"2"', '"7"'));
  await shows(page.locator("#notices"), /a\.xml has changed on disk/);
  await shows(card(page, "two"), /7/);
  await page.keyboard.press("End");
  await page.keyboard.type("0");
  await save(page);
  assert.equal(read("a.xml"), small.replace('"2"', '"70"'));
  await press(page, "Undo");
  await press(page, "Undo");
  await shows(page.locator("#notices"), /undone a change that was made on disk/);
  await press(page, "Revert");
  await shows(card(page, "two"), /70/);
});

test("a second tab does not take away the first one's unsaved work", async (t) => {
  const { folder } = folderWith({ "a.xml": small });
  const first = await openEditor(t, folder);
  const [second] = await Promise.all([first.waitForEvent("popup"), first.evaluate(() => void open(location.href))]);
  await card(second, "one").click();
  await card(first, "two").click();
  await fill(first, "msec", "22");
  await shows(card(first, "two"), /22/);
  await fill(second, "msec", "11");
  await save(second);
  await first.reload();
  await shows(card(first, "two"), /22/);
  await shows(first.locator("#banner"), /a\.xml has changed on disk/);
  await second.reload();
  await shows(card(second, "one"), /11/);
  await shows(card(second, "two"), /msec: 2$/);
});

test("a state's new name reaches its transitions, and a moved branch gets its Case", async (t) => {
  const xml = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
<Priority><Case name="case" if="true"><AlwaysFailure/></Case><AlwaysSuccess/></Priority>
<StateMachine when="1 > 2 -> a; 2 > 1 -> ab"><State name="a"><Sleep name="nap" msec="1"/></State>
<State name="ab" on_success="a"><SetBlackboard output_key="x" value=""/></State></StateMachine>
</Sequence></BehaviorTree></root>`;
  const { folder, read } = folderWith({ "a.xml": xml });
  const page = await openEditor(t, folder);
  await card(page, "SetBlackboard").click();
  await page.getByLabel("value", { exact: true }).pressSequentially("q", { delay: 100 });
  await page.keyboard.press("Backspace");
  await card(page, "a").click();
  await fill(page, "name", "$& b");
  await save(page);
  assert.equal(
    read("a.xml"),
    xml.replace(/(?<=-> |name="|on_success=")a(?=[;"])/g, () => "$&amp; b"),
  );
  await card(page, "nap").dragTo(card(page, "case"), { targetPosition: { x: 60, y: 3 }, steps: 4 });
  await shows(selected(page), /Case/);
  await save(page);
  assert.match(read("a.xml"), /<Priority><Case><Sleep name="nap" msec="1"\/><\/Case><Case name="case"/);
});

test("a sibling's tree is in the palette, and a call leads to it", async (t) => {
  const sibling = `<root BTCPP_format="4"><BehaviorTree ID="Greet"><Sleep name="wave" msec="1"/></BehaviorTree></root>`;
  const { folder } = folderWith({ "a.xml": small, "b.xml": sibling });
  const page = await openEditor(t, folder);
  await card(page, "two").click();
  await pick(page, "a", "Greet");
  await page.getByRole("tree").focus();
  await page.keyboard.press("Enter");
  await shows(card(page, "wave"), /msec: 1$/);
  assert.equal(await page.getByLabel("File", { exact: true }).inputValue(), "b.xml");
});

test("an input port offers the fields of a variable, and an output port does not", async (t) => {
  const xml = `<root BTCPP_format="4">
<BehaviorTree ID="Main"><Strike name="blow"/></BehaviorTree>
<TreeNodesModel><Action ID="Strike"><input_port name="power" type="int"/><output_port name="dealt"/></Action></TreeNodesModel>
<Vocabulary><Variable name="stats" type="Stats"/><Type name="Stats" kind="struct"><Field name="MaxDamage" type="int"/></Type></Vocabulary>
</root>`;
  const { folder, read } = folderWith({ "a.xml": xml });
  const page = await openEditor(t, folder);
  const completions = page.getByRole("listbox", { name: "Completions" });
  await card(page, "blow").click();
  await fill(page, "dealt", "{st");
  await shows(completions, /^\{stats\}variable Stats$/);
  await fill(page, "power", "{stats.");
  await shows(completions, /^\{stats\.max_damage\}field int$/);
  await page.keyboard.press("Tab");
  await save(page);
  assert.match(read("a.xml"), /power="\{stats\.max_damage\}"/);
});

test("a file that is not UTF-8 is read-only, and a broken one says where", async (t) => {
  const wide = Buffer.from(`\uFEFF${small}`, "utf16le");
  const { folder } = folderWith({ "a.xml": wide, "b.xml": small.replace("</Sequence>", "") });
  const page = await openEditor(t, folder);
  await shows(page.locator("#banner"), /Read-only: a\.xml is not UTF-8/);
  await card(page, "two").click();
  assert.ok(await page.getByLabel("msec").isDisabled());
  await page.getByLabel("File", { exact: true }).selectOption("b.xml");
  await shows(page.locator("#banner"), /line 11, column 2: <\/BehaviorTree> does not match <Sequence>/);
});
