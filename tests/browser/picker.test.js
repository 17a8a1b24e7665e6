// What the controls show, and what a pick stores.

import assert from "node:assert/strict";
import { test } from "node:test";

import { FAST_MODEL, rig } from "./support/rig.js";
import { becomes } from "./support/tab.js";

test("the slider has the model's levels under the provider's labels", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open();
  assert.deepEqual(await tab.stops(), ["Off", "Minimal", "Low", "Medium", "High", "Xhigh", "Ultra"]);

  await tab.pickModel("moonshot/kimi-k2.5");
  await becomes(() => tab.stops(), ["Off", "On", "Ultra"]);
  await tab.pickLevel("On");
  await becomes(() => gateway.stored().thinkingLevel, "low");
  await tab.showsLevel("On");
});

test("a pick is saved at once, and the next request carries it", async (t) => {
  const { open, gateway, provider } = await rig(t);
  const tab = await open();
  await tab.pickLevel("High");
  await becomes(() => gateway.stored()?.thinkingLevel, "high");
  await becomes(() => tab.asked("sessions.patch"), [{ key: "main", thinkingLevel: "high" }]);
  assert.deepEqual(tab.asked("chat.send"), []);

  await tab.exchange("hello");
  assert.equal(provider.requests[0].reasoning_effort, "high");
  assert.equal(tab.asked("chat.send")[0].thinking, undefined);
});

test("a drag saves only the level that it ends on", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open();
  const { x, y, width, height } = await tab.slider.boundingBox();
  await tab.page.mouse.move(x + width / 2, y + height / 2);
  await tab.page.mouse.down();
  await tab.page.mouse.move(x, y + height / 2, { steps: 12 });
  await tab.showsLevel("Off");
  await tab.page.mouse.up();
  await becomes(() => gateway.stored()?.thinkingLevel, "off");
  await becomes(() => tab.asked("sessions.patch"), [{ key: "main", thinkingLevel: "off" }]);
});

test("of quick picks by keyboard, the last is stored", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open({ intercept: true });
  const release = tab.hold("sessions.patch");
  for (const key of ["ArrowRight", "ArrowRight", "Home", "ArrowRight"]) await tab.slider.press(key);
  await tab.showsLevel("Minimal");
  release();
  await becomes(() => tab.asked("sessions.patch").length, 4);
  await becomes(() => gateway.stored().thinkingLevel, "minimal");
  await tab.showsLevel("Minimal");
});

test("an inherited level shows its source, can be pinned, and can be gone back to", async (t) => {
  const { open, gateway } = await rig(t, {
    change: ({ agents }) => (agents.entries = { main: { thinkingDefault: "high" } }),
  });
  const tab = await open();
  await tab.showsLevel("Inherited: High");
  await tab.shows("From the agent’s default");

  await tab.slider.press("Enter");
  await becomes(() => gateway.stored()?.thinkingLevel, "high");
  await tab.showsLevel("High");

  await tab.button("Reset to High").click();
  await becomes(() => gateway.stored().thinkingLevel, undefined);
  await tab.showsLevel("Inherited: High");
});

test("a reload never turns an inherited level into an override", async (t) => {
  const { open, gateway, config } = await rig(t);
  const tab = await open();
  await tab.exchange("hello");
  await tab.page.reload();
  await tab.says("Done.");
  await tab.showsLevel("Inherited: Medium");

  config.agents.defaults.thinkingDefault = "low";
  gateway.configure(config);
  await tab.showsLevel("Inherited: Low");
  assert.deepEqual(tab.asked("sessions.patch"), []);

  // The answer to a patch names the level that applies, which is not a stored one.
  await tab.pickModel("lab/brief");
  await tab.isIdle();
  await tab.showsLevel("Inherited: Low");
  assert.equal(gateway.stored().thinkingLevel, undefined);
});

test("a level that the next model lacks is kept, and comes back", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open();
  await tab.pickLevel("Xhigh");
  await tab.pickModel("lab/brief");
  await tab.shows("Thinking at high (xhigh not supported for lab/brief).");
  await tab.showsLevel("High");

  await tab.model.click();
  await tab.page.getByRole("option", { name: "Default model" }).click();
  await tab.showsLevel("Xhigh");
  assert.equal(gateway.stored().modelInherited, true);
});

test("/think and the picker stay in step, across tabs and processes", async (t) => {
  const { open, gateway } = await rig(t);
  const [one, other] = [await open(), await open({ scope: "write" })];
  const bothShow = (reading) => Promise.all([one.showsLevel(reading), other.showsLevel(reading)]);

  await one.exchange("/think:high");
  await bothShow("High");

  await other.pickLevel("Low");
  await bothShow("Low");
  await one.exchange("/think");
  await one.says("Current thinking level: low.");

  await other.exchange("/think xhigh just this once");
  await one.says("Done.");
  await bothShow("Low");

  gateway.call("sessions.patch", { key: "main", thinkingLevel: "minimal" });
  await bothShow("Minimal");

  await other.exchange("/think default");
  await bothShow("Inherited: Medium");
});

test("fast mode is disabled where it has no effect, and a saved choice stays clearable", async (t) => {
  const { open, gateway, provider } = await rig(t);
  const tab = await open();
  assert.equal(await tab.radio("Fast mode", "On").isDisabled(), true);
  assert.equal(await tab.button("Reset fast mode").count(), 0);

  await tab.pickModel(FAST_MODEL);
  await tab.radio("Fast mode", "On").click();
  await becomes(() => gateway.stored().fastMode, true);
  await tab.exchange("hello");
  assert.match(provider.requests[0].model, /highspeed/);

  await tab.pickModel("lab/deep");
  await tab.shows("No effect");
  assert.equal(await tab.radio("Fast mode", "On").isChecked(), true);
  assert.equal(await tab.radio("Fast mode", "Off").isDisabled(), true);
  await tab.button("Reset fast mode").click();
  await becomes(() => gateway.stored().fastMode, undefined);
  assert.equal(await tab.radio("Fast mode", "Off").isChecked(), true);
});

test("only admins have the verbose, trace and reasoning controls", async (t) => {
  const { open, gateway } = await rig(t);
  const writer = await open({ scope: "write" });
  await writer.button("View").click();
  await writer.shows("Theme");
  assert.equal(await writer.radio("Verbose", "Full").count(), 0);

  const admin = await open();
  await admin.button("View").click();
  await admin.radio("Verbose", "Full").click();
  await admin.radio("Trace", "Raw").click();
  await admin.radio("Reasoning visibility", "Stream").click();
  const stored = ({ verboseLevel, traceLevel, reasoningLevel } = gateway.stored()) => [
    verboseLevel,
    traceLevel,
    reasoningLevel,
  ];
  await becomes(stored, ["full", "raw", "stream"]);
  await admin.button("Reset trace").click();
  await becomes(stored, ["full", undefined, "stream"]);
});

test("each session has its own settings and draft, and can be found by name", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open();
  const name = "<b>Notes</b> & 100% +more#";
  await tab.pickLevel("High");
  await tab.box.fill("half a thought");

  await tab.button("New session").click();
  await tab.page.getByRole("textbox", { name: "Name" }).fill(name);
  await tab.button("Start").click();
  await tab.showsLevel("Inherited: Medium");
  assert.equal(await tab.box.inputValue(), "");
  await tab.pickLevel("Off");
  await becomes(() => gateway.stored(name)?.thinkingLevel, "off");
  await tab.page.reload();
  await tab.page.getByRole("heading", { name }).waitFor();

  const links = tab.page.getByRole("list", { name: "Sessions" }).getByRole("link");
  await becomes(() => links.count(), 2);
  await tab.page.getByRole("searchbox", { name: "Search sessions" }).fill("mai");
  await becomes(() => links.count(), 1);
  await links.click();
  await tab.showsLevel("High");
  assert.equal(await tab.box.inputValue(), "half a thought");
});
