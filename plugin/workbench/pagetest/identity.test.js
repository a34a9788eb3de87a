// An agent is its whole entity, and a tree is itself, whatever its id or name.

import { test } from "node:test";
import { breakForAny, card, laterTime, openPasture, press, scrubTo, shows, watch } from "./rig.js";

test("a number in a value or an error means the agent that had it then", async (t) => {
  const { game, page } = await openPasture(t);
  const [panel, tabs] = [page.locator("#panel"), page.locator("#tabs")];
  await watch(page, 1);
  await press(page.getByLabel("Variables"), "#2");
  await shows(panel, /Agent #2sheep/);
  const alive = await laterTime(page);
  await laterTime(page);
  game.type("status 2 404");
  await shows(tabs, /Crowd ⚠/);
  game.type("rebirth 2");
  await shows(panel, /gone at/);

  await press(tabs, "#1 wolf");
  await scrubTo(page, alive);
  await press(page.getByLabel("Variables"), "#2");
  await shows(panel, /Agent #2sheep.*Running at.*Graze/);
  await press(page, "Live");
  await shows(panel, /gone at/);
  await page.getByPlaceholder("Watch #…").fill("2");
  await page.keyboard.press("Enter");
  await shows(tabs, /#2 gone.*#2 sheep/);
  await press(page, /^Crowd/);
  await press(page.getByLabel("Errors"), "#2");
  await shows(panel, /gone at/);
});

test("a link to an agent that went unwatched opens no other", async (t) => {
  const { game, page } = await openPasture(t);
  game.type("rebirth 2");
  game.type("status 2 500");
  await shows(page.locator("#tabs"), /Crowd ⚠/);
  await watch(page, 1);
  await press(page.getByLabel("Variables"), "#2");
  await shows(page.locator("#notices"), /Agent #2 is gone/);
  await shows(page.locator("#panel"), /Agent #1/);
});

test("two unnamed trees keep their own errors and breakpoints", async (t) => {
  const { game, page } = await openPasture(t);
  for (const line of ["status 3 403", "status 4 404"]) game.type(line);
  await shows(page.getByLabel("Errors"), /403.*404/);
  for (const [code, own] of [
    ["404", "second"],
    ["403", "first"],
  ]) {
    await press(page.locator(".error-group", { hasText: `said ${code}` }), "Ask");
    await shows(page.getByRole("tree"), new RegExp(own));
  }
  await breakForAny(page, /^tree at/, "Ask", "starts");
  const [own, other] = (await card(page, "first").count()) ? [3, 4] : [4, 3];
  game.type(`remove ${own}`);
  await page.mouse.move(0, 0);
  await shows(page.getByLabel("Breakpoints"), /No agent has this node now/);
  game.type(`status ${other} 500`);
  await shows(page.getByLabel("Errors"), /said 500/);
  await press(page.locator(".error-group", { hasText: "said 500" }), `#${other}`);
  await laterTime(page); // so it has started again, and nothing has paused
});
