import { test } from "node:test";
import { fill } from "./editor-rig.js";
import { card, folderWith, openEditor, press, shows } from "./rig.js";

const xml = `<root BTCPP_format="4">
  <BehaviorTree ID="Main"><Sequence><Sleep name="nap" msec="1000"/></Sequence></BehaviorTree>
</root>`;

test("a try's breakpoint outlasts a restart and an edit, and acts in the first frame", async (t) => {
  const page = await openEditor(t, folderWith({ "main.xml": xml }).folder);
  /** @param {string} button that makes the page send a breakpoint on a node of the try's tree */
  const hitsAfter = async (button) => {
    const told = page.waitForResponse((response) => Boolean(response.request().postData()?.includes('"on":"start"')));
    await press(page, button);
    await told;
    await shows(page.locator("#panel"), /No frame has run yet.*Breakpointsnap.*on start✕$/);
    await press(page, "Step");
    await shows(page.locator("#banner"), /Breakpoint:nap/);
  };
  await press(page, "Try");
  await shows(page.locator("#panel"), /No frame has run yet/);
  await card(page, "nap").click();
  await hitsAfter("Break when it starts for any agent");
  await hitsAfter("Restart");
  await press(page, "Back to the editor");
  await shows(page.locator("#tabs"), /New file/);
  await card(page, "nap").click();
  await fill(page, "msec", "2000");
  await hitsAfter("Try");
  await shows(card(page, "nap"), /2000/);
});

test("the steps of a try outlast the editor and a reload", async (t) => {
  const page = await openEditor(t, folderWith({ "main.xml": xml.replace('"1000"', '"{rest}"') }).folder);
  await press(page, "Try");
  await shows(page.locator("#panel"), /No frame has run yet/);
  await page.getByLabel("Set rest").fill("700");
  await page.keyboard.press("Enter");
  await shows(page.getByLabel("Steps", { exact: true }), /rest.*700/);
  await press(page, "Back to the editor");
  await page.reload();
  await press(page, "Try");
  await shows(page.getByLabel("Steps of the last try"), /rest.*700/);
});
