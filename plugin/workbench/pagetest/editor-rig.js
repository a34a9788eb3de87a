// What the tests of the editor share.

import { nextFrame, shows } from "./rig.js";

/**
 * @import { Page } from "playwright-core"
 */

/** @param {Page} page */
export const selected = (page) => page.getByRole("treeitem", { selected: true });

/**
 * Picks a node from the palette by keyboard.
 * @param {Page} page
 * @param {"a" | "w" | "r"} key
 * @param {string} name
 */
export async function pick(page, key, name) {
  await page.getByRole("tree").focus();
  await page.keyboard.press(key);
  await page.keyboard.type(name);
  await page.keyboard.press("Enter");
  await shows(selected(page), new RegExp(name));
}

/** @type {(page: Page, port: string, text: string) => Promise<void>} */
export async function fill(page, port, text) {
  await nextFrame(page); // or it might be the form of the node before
  await page.locator("#panel").getByLabel(port, { exact: true }).fill(text);
}

/** @param {Page} page */
export async function save(page) {
  const answered = page.waitForResponse((response) => new URL(response.url()).pathname.endsWith("/save"));
  await page.keyboard.press("Control+s");
  await answered; // the banner may still be that of an earlier save
  await shows(page.locator("#banner"), /Saved/);
}

export const small = `\uFEFF<root BTCPP_format="4">
\t<BehaviorTree ID="Main">
\t\t<Sequence>
\t\t\t<!-- rest first -->
\t\t\t<Sleep name="one" msec='1' _odd="kept"/>
\t\t\t<Sleep name="two" msec="2"/>
\t\t\t<Fallback name="three">
\t\t\t\t<AlwaysFailure/>
\t\t\t</Fallback>
\t\t</Sequence>
\t</BehaviorTree>
</root>
`.replaceAll("\n", "\r\n");
