// Use by keyboard, by screen reader and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { FAST_MODEL, rig } from "./support/rig.js";
import { becomes } from "./support/tab.js";

const REPLY = "## Title\n\nA [link](https://example.test).\n\n```\n" + "wide ".repeat(80) + "\n```\n\n|a|\n|-|\n|b|";

async function assertAccessible({ page }) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`)),
    [],
  );
}

for (const colorScheme of ["light", "dark"]) {
  test(`every screen passes axe's accessibility rules in the ${colorScheme} theme`, async (t) => {
    const { open, provider, gateway } = await rig(t, { colorScheme, reducedMotion: "reduce" });
    const tab = await open();
    await tab.says("How hard should it think?");
    await assertAccessible(tab);

    await tab.exchange("/reasoning on");
    provider.next().then((reply) => reply.think("Hm.").say(REPLY).end());
    await tab.exchange("hello");
    await tab.says("wide");
    await tab.conversation.getByText("Why", { exact: true }).click();
    await tab.button("View").click();
    await assertAccessible(tab);
    await tab.page.keyboard.press("Escape");

    await tab.model.click();
    await assertAccessible(tab);
    await tab.page.keyboard.press("Escape");

    await tab.page.getByRole("link", { name: "Models", exact: true }).click();
    await tab.shows("reasoning_effort");
    await assertAccessible(tab);
    await tab.button("deep").click();
    await tab.shows("What each level sends");
    await assertAccessible(tab);

    await tab.page.goto(`${gateway.origin}/#token=wrong`);
    await tab.shows("Connect to thinkdial");
    await assertAccessible(tab);
  });
}

test("the keyboard alone picks a model and a level and sends, and the reply is announced", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  const press = async (...keys) => {
    for (const key of keys) await tab.page.keyboard.press(key);
  };
  await tab.isIdle();
  await press("Tab", "Enter");
  await tab.page.getByRole("option", { name: "brief" }).waitFor();
  await press(..."lab/", "ArrowDown", "ArrowUp", "Enter");
  await tab.isIdle();
  await press("Shift+Tab", "ArrowRight", "Tab", ..."hi", "Enter");
  await tab.page.getByRole("status").getByText("Done.").waitFor({ state: "attached" });
  assert.deepEqual(
    provider.requests.map((body) => [body.model, body.reasoning_effort]),
    [["brief", "high"]],
  );
});

test("on a phone nothing is wider than the screen, and the sessions are behind a menu", async (t) => {
  const viewport = { width: 360, height: 700 };
  const { open, provider } = await rig(t, { viewport, isMobile: true, hasTouch: true });
  const tab = await open();
  await tab.pickModel(FAST_MODEL);
  await tab.radio("Fast mode", "On").tap();
  provider.next().then((reply) => reply.say(REPLY).end());
  await tab.exchange("x".repeat(200));
  await tab.says("wide");
  for (const control of [
    tab.model,
    tab.slider,
    tab.fast,
    tab.button("Send"),
    tab.conversation.locator("pre").first(),
  ]) {
    const { x, width } = await control.boundingBox();
    assert.ok(x >= 0 && x + width <= viewport.width, `${control} sticks out`);
  }
  assert.ok((await tab.model.boundingBox()).width > 100, "the model's name has room");
  assert.equal(await tab.conversation.evaluate((it) => it.scrollWidth), viewport.width);

  const models = tab.page.getByRole("link", { name: "Models", exact: true });
  assert.equal(await models.isVisible(), false);
  await tab.button("Menu").tap();
  await models.tap();
  await tab.page.getByRole("table").waitFor();
  assert.equal(await models.isVisible(), false);
});

test("a finger drags the slider, and a drag that ends where it began picks nothing", async (t) => {
  const { open, context } = await rig(t, { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true });
  const tab = await open();
  const screen = await context.newCDPSession(tab.page);
  const { x, y, width, height } = await tab.slider.boundingBox();
  async function drag(...shares) {
    for (const [index, share] of shares.entries()) {
      const touchPoints = [{ x: x + width * share, y: y + height / 2 }];
      await screen.send("Input.dispatchTouchEvent", { type: index === 0 ? "touchStart" : "touchMove", touchPoints });
    }
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  await drag(0.5, 0.7, 0.9, 0.5);
  await tab.showsLevel("Inherited: Medium");
  await drag(0.5, 0.3, 0.01);
  await becomes(() => tab.asked("sessions.patch"), [{ key: "main", thinkingLevel: "off" }]);
});

test("a chosen theme outranks the system's, and is remembered", async (t) => {
  const { open } = await rig(t, { colorScheme: "light" });
  const tab = await open();
  const background = () => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await tab.button("View").click();
  await tab.radio("Theme", "Dark").click();
  const dark = await background();
  assert.notEqual(dark, light);
  await tab.page.reload();
  await becomes(background, dark);
});
