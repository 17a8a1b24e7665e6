// Tokens, and connections that break.

import assert from "node:assert/strict";
import { test } from "node:test";

import { TOKENS, rig } from "./support/rig.js";
import { becomes } from "./support/tab.js";

const said = (tab) => tab.conversation.locator(".asked, .answer").allTextContents();

test("the printed link opens a chat, and its token leaves the address bar", async (t) => {
  const { open, gateway } = await rig(t, { change: (config) => delete config.gateway });
  const tab = await open({ address: gateway.link });
  await tab.isIdle();
  assert.equal(tab.page.url(), `${gateway.origin}/`);
  await tab.exchange("hello");

  const bookmark = await open({ address: gateway.origin });
  await bookmark.says("Done.");
  await bookmark.button("Sign out").click();
  await bookmark.shows("Connect to thinkdial");
});

test("a wrong token is explained and not tried again, and the right one can be typed", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open({ address: `${gateway.origin}/#token=wrong` });
  await tab.alert.getByText("the token is wrong").waitFor();

  await tab.page.getByLabel("Token").fill(` ${TOKENS.write} `);
  await tab.button("Connect").click();
  await tab.shows("Connected · Can chat");
  assert.deepEqual(
    tab.asked("connect").map(({ auth }) => auth.token),
    ["wrong", TOKENS.write],
  );
});

test("a link pasted into an open tab brings its token, and each tab keeps its own", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open();
  await tab.page.goto(`${gateway.origin}/#token=${TOKENS.read}`);
  await tab.shows("Connected · Read-only");
  assert.doesNotMatch(tab.page.url(), /token/);

  await open();
  await tab.page.reload();
  await tab.shows("Connected · Read-only");
});

test("the page reconnects by itself, and catches up with what it missed", async (t) => {
  const { open, gateway } = await rig(t);
  const tab = await open();
  await tab.exchange("/fast off");
  await tab.exchange("hello");
  await gateway.kill();
  await tab.shows("Reconnecting…");
  await tab.submit("written offline");
  assert.deepEqual(await tab.controls(), [false, false, false]);
  await tab.showsLevel("Inherited: Medium");

  gateway.call("sessions.patch", { key: "main", thinkingLevel: "high" });
  await gateway.start();
  await tab.showsLevel("High");
  await tab.button("Send").click();
  await becomes(() => said(tab), ["/fast off", "hello", "Done.", "written offline", "Done."]);
  assert.equal(await tab.page.getByText("Reconnecting…").count(), 0);
});

test("a reply that ends while the page is away is there when it is back", async (t) => {
  const { open, provider } = await rig(t);
  const [tab, other] = [await open({ intercept: true }), await open()];
  const replying = provider.next();
  await tab.submit("hello");
  const reply = (await replying).think("Hm.").say("One,");
  await tab.says("One,");

  const release = tab.hold("connect");
  await tab.cut();
  reply.say(" two.").end();
  await other.says("One, two.");
  await other.isIdle();
  release();
  await tab.isIdle();
  await becomes(() => said(tab), ["hello", "One, two."]);
  assert.equal(await tab.conversation.locator(".error").count(), 0);
});

test("a reply that dies with the gateway says so, and frees the controls", async (t) => {
  const { open, gateway, provider } = await rig(t);
  const tab = await open();
  const replying = provider.next();
  await tab.submit("hello");
  (await replying).think("Hm.").say("One,");
  await tab.says("One,");
  await gateway.kill();
  await gateway.start();
  await tab.says("The connection was lost before the reply ended.");
  await tab.isIdle();
  assert.deepEqual(await said(tab), ["hello", "One,"]);
});

test("sending again after a lost confirmation starts no second run", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open({ intercept: true });
  tab.loseAnswerTo("chat.send");
  await tab.submit("hello");
  await tab.alert.getByText("the connection was lost").waitFor();
  assert.equal(await tab.box.inputValue(), "hello");
  await tab.says("Done.");
  await tab.isIdle();

  await tab.button("Send").click();
  await becomes(() => tab.box.inputValue(), "");
  await becomes(() => said(tab), ["hello", "Done."]);
  assert.equal(provider.requests.length, 1);
});

test("a message that no frame can hold is refused by name, and the connection stays", async (t) => {
  const { open } = await rig(t);
  const tab = await open();
  await tab.isIdle();
  await tab.box.evaluate((box) => {
    // Laying out this much text is slow, and beside the point.
    box.hidden = true;
    box.value = "思".repeat(9 << 20);
    box.dispatchEvent(new Event("input"));
  });
  await tab.button("Send").click();
  await tab.alert.getByText("limit of 25 MiB").waitFor();
  assert.equal(await tab.page.locator("#message").evaluate((box) => box.value.length), 9 << 20);
  assert.equal(tab.asked("connect").length, 1);
});

test("a connection that goes silent is replaced", async (t) => {
  const { open, context } = await rig(t);
  await context.clock.install();
  const tab = await open();
  await context.clock.fastForward("10:00");
  await becomes(() => tab.asked("connect").length > 1, true);
  await tab.isIdle();
});
