// How replies are shown, and that nothing in them can act.

import assert from "node:assert/strict";
import { test } from "node:test";

import { rig } from "./support/rig.js";
import { becomes } from "./support/tab.js";

const MARKDOWN = `# Plan 😀

Some **bold** text and a [guide][docs].

1. one

2. two

\`\`\`rust
let x = a < b;

\`\`\`

| left | right |
|---|--:|
| 1 | 2 |

[docs]: https://example.test/guide`;

test("Markdown is drawn while it streams, and ends as history draws it", async (t) => {
  const { open, provider } = await rig(t, { permissions: ["clipboard-read", "clipboard-write"] });
  const tab = await open();
  const replying = provider.next();
  await tab.submit("plan it");
  const reply = (await replying).think("Hm.");
  const answer = tab.conversation.locator(".answer");
  const cut = MARKDOWN.indexOf("a < b");
  reply.say(MARKDOWN.slice(0, cut));
  await answer.locator("pre").getByText("let x =").waitFor();
  assert.equal(await answer.getByRole("listitem").count(), 2);

  reply.say(MARKDOWN.slice(cut, -20));
  await answer.getByRole("cell", { name: "2" }).waitFor();
  assert.doesNotMatch(tab.asked("markdown.render").at(-1).texts[0], /Plan/, "settled blocks are not parsed again");
  reply.say(MARKDOWN.slice(-20)).end();
  assert.equal(await answer.getByRole("link", { name: "guide" }).getAttribute("href"), "https://example.test/guide");
  await tab.isIdle();
  await becomes(() => answer.getByText("[docs]").count(), 0);
  const streamed = await answer.innerHTML();

  await tab.exchange("and again");
  await tab.says("Done.");
  tab.requests.length = 0;
  await tab.page.reload();
  await becomes(() => answer.first().innerHTML(), streamed);
  assert.deepEqual(tab.asked("markdown.render"), [{ texts: [MARKDOWN, "Done."] }]);

  await tab.button("Copy").click();
  await tab.button("Copied").waitFor();
  assert.equal(await tab.page.evaluate(() => navigator.clipboard.readText()), "let x = a < b;\n\n");
});

test("markup, script links and images stay inert, whoever wrote them", async (t) => {
  const { open, provider, context } = await rig(t);
  const image = `${provider.url}/pixel.png`;
  const hostile = [
    "<script>document.title = 'ran'</script>",
    `<img src="${image}" onerror="document.title = 'ran'">`,
    `[click](javascript:document.title='ran') <javascript:alert(1)> ![pixel](${image})`,
    '```"><script>\ncode\n```',
  ].join("\n\n");
  const tab = await open();
  const fetched = [];
  context.on("request", (request) => request.url().startsWith(provider.url) && fetched.push(request.url()));
  await tab.exchange("/reasoning on");
  provider.next().then((reply) => reply.think(hostile).say(hostile).end());
  await tab.exchange(hostile);

  const turn = tab.conversation.getByRole("article").last();
  await becomes(() => turn.getByText("<script>document.title = 'ran'</script>").count(), 3);
  assert.equal(await turn.locator("script, img, [onerror]").count(), 0);
  const links = await turn.locator("a").evaluateAll((all) => all.map(({ href, rel }) => [href, rel]));
  assert.deepEqual(links, Array(2).fill([image, "noopener noreferrer"]));
  assert.deepEqual(fetched, []);
  assert.equal(await tab.page.title(), "main · thinkdial");
});

test("the content security policy allows nothing inline or remote", async (t) => {
  const { gateway } = await rig(t);
  const policy = (await fetch(gateway.origin)).headers.get("content-security-policy");
  const rules = Object.fromEntries(
    policy
      .split("; ")
      .map((rule) => rule.split(" "))
      .map(([name, ...sources]) => [name, sources.join(" ")]),
  );
  assert.deepEqual(new Set(Object.values(rules)), new Set(["'none'", "'self'", "'script'"]));
  for (const name of ["default-src", "frame-ancestors", "trusted-types"]) assert.equal(rules[name], "'none'");
});

test("reasoning shows only if the session allows it and the viewer wants it", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  const reasoning = tab.conversation.getByText("A private thought");
  provider.next().then((reply) => reply.think("A private thought").say("An answer").end());
  await tab.exchange("hello");
  await tab.says("An answer");
  assert.equal(await reasoning.count(), 0);

  await tab.exchange("/reasoning on");
  await reasoning.waitFor();
  await tab.says("Reasoning visibility enabled.");

  await tab.button("View").click();
  await tab.page.getByRole("switch", { name: "Reasoning" }).uncheck();
  await tab.page.reload();
  await tab.says("An answer");
  await reasoning.waitFor({ state: "attached" });
  assert.equal(await reasoning.isVisible(), false);
  assert.deepEqual(tab.asked("sessions.patch"), []);

  await tab.exchange("/reasoning off");
  await reasoning.waitFor({ state: "detached" });
});

test("streamed reasoning gives way to the answer", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  await tab.exchange("/reasoning stream");
  const replying = provider.next();
  await tab.submit("hello");
  const reply = (await replying).think("A passing thought");
  await tab.says("A passing thought");
  reply.say("An answer").end();
  await tab.says("An answer");
  await tab.conversation.getByText("A passing thought").waitFor({ state: "detached" });
});

test("a tool's bubble stands between the texts around it, and a failure always shows", async (t) => {
  const change = (config) => (config.plugins = { entries: { "llm-task": { enabled: true } } });
  const { open, provider } = await rig(t, { change });
  const tab = await open();
  const lastTurn = () => tab.conversation.getByRole("article").last().locator(".answer, .line").allTextContents();

  provider.next().then((reply) => reply.callTool("llm-task", { prompt: "" }));
  await tab.exchange("fail");
  await becomes(lastTurn, ["⚠️ Llm Task failed", "Done."]);

  await tab.exchange("/verbose on");
  provider.next().then((reply) => reply.think("Hm.").say("Asking.").callTool("llm-task", { prompt: "count" }));
  provider.next().then((reply) => reply.say("7").end());
  await tab.exchange("succeed");
  await becomes(lastTurn, ["Asking.", "🧩 Llm Task", "Done."]);
});

test("the why panel has the turn's notes and request fields", async (t) => {
  const { open } = await rig(t, {
    change: ({ agents }) => (agents.defaults = { model: "lab/brief", thinkingDefault: "xhigh" }),
  });
  const tab = await open();
  await tab.exchange("hello");
  await tab.conversation.getByText("Why", { exact: true }).click();
  const panel = await tab.conversation.locator(".why dl").innerText();
  assert.match(panel, /High \(xhigh was asked for\), from the global default/);
  assert.match(panel, /Thinking at high \(xhigh not supported for lab\/brief\)/);
  assert.match(panel, /"reasoning_effort": "high"/);
});

test("the view follows a growing reply until the reader scrolls up", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  const distanceToEnd = () =>
    tab.conversation.evaluate((it) => Math.floor(it.scrollHeight - it.scrollTop - it.clientHeight));
  const replying = provider.next();
  await tab.submit("go on");
  const reply = (await replying).think("Hm.").say(`${"A line.\n\n".repeat(80)}Middle`);
  await tab.says("Middle");
  await becomes(distanceToEnd, 0);

  await tab.conversation.evaluate((it) => (it.scrollTop = 100));
  await tab.button("Go to the latest message").waitFor();
  reply.say("\n\nLast").end();
  await tab.says("Last");
  assert.equal(await tab.conversation.evaluate((it) => it.scrollTop), 100);
  await tab.button("Go to the latest message").click();
  await becomes(distanceToEnd, 0);
});

test("a reply that is too long for Markdown is shown whole, as text", async (t) => {
  const { open, provider } = await rig(t);
  const tab = await open();
  const long = `${"**word** ".repeat(40_000)}end`;
  provider.next().then((reply) => reply.think("Hm.").say(long).end());
  await tab.exchange("go on");
  await becomes(async () => (await tab.conversation.locator(".answer").textContent()) === long, true);
});

test("earlier messages load on request", async (t) => {
  const { open, gateway, provider } = await rig(t);
  const questions = Array.from({ length: 105 }, (_, number) => `question ${number}`);
  await gateway.chat(questions);
  assert.equal(provider.requests.length, questions.length);
  const tab = await open();
  const asked = () => tab.conversation.locator(".asked").allTextContents();
  await becomes(asked, questions.slice(5));
  await tab.button("Show earlier messages").click();
  await becomes(asked, questions);
  assert.equal(await tab.button("Show earlier messages").count(), 0);
});
