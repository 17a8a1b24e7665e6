// When a message may go, and when the controls are locked.

import assert from "node:assert/strict";
import { test } from "node:test";

import { FAST_MODEL, rig } from "./support/rig.js";
import { becomes } from "./support/tab.js";

const ALL_ENABLED = [true, true, true];
const ALL_DISABLED = [false, false, false];
const withFastModel = { change: ({ agents }) => (agents.defaults = { model: FAST_MODEL, thinkingDefault: "off" }) };

test("sending waits for every pending pick", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open({ intercept: true });
  const release = tab.hold("sessions.patch");
  await tab.pickLevel("High");
  await tab.pickModel("lab/brief");
  await tab.submit("hello");
  await tab.box.press("Enter");
  await becomes(() => tab.button("Send").getAttribute("aria-busy"), "true");
  assert.deepEqual(tab.asked("chat.send"), []);

  release();
  await tab.says("Done.");
  assert.deepEqual(
    provider.requests.map((body) => [body.model, body.reasoning_effort]),
    [["brief", "high"]],
  );
});

test("the message stays unsent if a pending pick fails", async (t) => {
  const { open, gateway, provider } = await rig(t);
  const tab = await open({ intercept: true });
  const release = tab.hold("sessions.patch");
  await tab.pickLevel("Xhigh");
  await tab.submit("hello");
  // Someone else is quicker, with a model that lacks the level.
  gateway.call("sessions.patch", { key: "main", model: "lab/brief" });
  release();

  await tab.alert.getByText(/not sent.*"xhigh" is not supported for lab\/brief/).waitFor();
  await tab.showsLevel("Inherited: Medium");
  assert.equal(await tab.box.inputValue(), "hello");
  assert.deepEqual(tab.asked("chat.send"), []);

  await tab.button("Send").click();
  await tab.says("Done.");
  assert.equal(provider.requests.length, 1);
});

test("the controls are disabled during a reply, in every tab and after a reload", async (t) => {
  const { open, provider } = await rig(t, withFastModel);
  const [tab, other] = [await open(), await open()];
  assert.deepEqual(await tab.controls(), ALL_ENABLED);
  const replying = provider.next();
  await tab.submit("hello");
  const reply = (await replying).say("One,");
  await Promise.all([tab.says("One,"), other.says("One,")]);
  assert.deepEqual([await tab.controls(), await other.controls()], [ALL_DISABLED, ALL_DISABLED]);

  await other.page.reload();
  await other.says("hello");
  assert.deepEqual(await other.controls(), ALL_DISABLED);

  reply.say(" two.").end();
  for (const each of [tab, other]) {
    await becomes(() => each.controls(), ALL_ENABLED);
    await becomes(() => each.conversation.locator(".asked, .answer").allTextContents(), ["hello", "One, two."]);
  }
});

test("the controls are disabled while the model changes, and keep their levels", async (t) => {
  const { open } = await rig(t, withFastModel);
  const tab = await open({ intercept: true });
  const stops = await tab.stops();
  const release = tab.hold("sessions.patch");
  await tab.pickModel("lab/deep");
  assert.deepEqual(await tab.controls(), ALL_DISABLED);
  assert.deepEqual(await tab.stops(), stops);

  release();
  await becomes(() => tab.controls(), [true, true, false]);
  assert.ok((await tab.stops()).includes("Xhigh"));
});

test("a read-only client follows the session and can change nothing", async (t) => {
  const { open } = await rig(t, withFastModel);
  const [reader, writer] = [await open({ scope: "read" }), await open({ scope: "write" })];
  await writer.pickLevel("High");
  await writer.radio("Fast mode", "Auto").click();
  await writer.exchange("hello");
  await reader.says("Done.");
  await reader.showsLevel("High");

  assert.deepEqual(await reader.controls(), ALL_DISABLED);
  for (const control of [
    reader.box,
    ...["Send", "New session", "Reset fast mode"].map((name) => reader.button(name)),
  ]) {
    assert.equal(await control.isDisabled(), true);
  }
  assert.equal(await reader.page.getByRole("button", { name: /^Reset to/ }).isDisabled(), true);
});

test("a directive can be sent during a reply, and Stop ends the reply", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  const replying = provider.next();
  await tab.submit("hello");
  (await replying).think("Hm.").say("So far");
  await tab.says("So far");

  await tab.submit("/think low");
  await tab.says("Thinking level set to low.");
  assert.equal(await tab.slider.isDisabled(), true);

  await tab.button("Stop").click();
  await tab.says("The reply was stopped.");
  await tab.says("So far");
  await tab.isIdle();
});

test("a message that is refused or fails can be edited and sent again", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  await tab.exchange("/think max prove it");
  await tab.says('Thinking level "max" is not supported for lab/deep.');
  await tab.button("Edit and send again").click();
  assert.equal(await tab.box.inputValue(), "/think max prove it");

  provider.next().then((reply) => reply.refuse("the account has no credit"));
  await tab.exchange("prove it");
  await tab.says("the account has no credit");
});

test("Shift+Enter starts a line, and a blank message is not sent", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  await tab.submit("  ");
  await tab.box.fill("one");
  await tab.box.press("Shift+Enter");
  await tab.box.pressSequentially("two\n");
  await tab.says("Done.");
  assert.equal(tab.asked("chat.send").length, 1);
  assert.equal(provider.requests[0].messages.at(-1).content, "one\ntwo");
});
