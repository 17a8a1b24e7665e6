// The Models page, and the first screen.

import assert from "node:assert/strict";
import { test } from "node:test";

import { rig } from "./support/rig.js";
import { becomes } from "./support/tab.js";

async function openModels(open) {
  const tab = await open();
  await tab.page.getByRole("link", { name: "Models", exact: true }).click();
  return { tab, grid: tab.page.getByRole("table"), search: tab.page.getByRole("searchbox", { name: "Search models" }) };
}

test("a cell shows what its level sends, and a model can be taken to the chat", async (t) => {
  const { open, provider } = await rig(t);
  const { tab, grid, search } = await openModels(open);
  await search.fill("BRIEF lab");
  await becomes(() => grid.getByRole("rowheader").count(), 1);
  const headings = await grid.getByRole("columnheader").allTextContents();
  const cell = (level) =>
    grid
      .getByRole("cell")
      .nth(headings.indexOf(level) - 1)
      .textContent();
  await becomes(() => cell("Minimal"), "reasoning_effort low");
  assert.equal(await cell("Xhigh"), "Not offered");

  await tab.button("brief").click();
  await tab.page.getByRole("dialog", { name: "lab/brief" }).getByText('"reasoning_effort": "high"').first().waitFor();
  await tab.button("Use in chat").click();
  await tab.exchange("/think minimal hello");
  assert.deepEqual(
    provider.requests.map((body) => [body.model, body.reasoning_effort]),
    [["brief", "low"]],
  );
});

test("of 5,000 models, only those in view are drawn and asked about", async (t) => {
  const ids = Array.from({ length: 5000 }, (_, number) => `bulk-${String(number).padStart(4, "0")}`);
  const change = ({ models }) => models.providers.lab.models.push(...ids.map((id) => ({ id, reasoning: true })));
  const { open } = await rig(t, { change });
  const { tab, grid, search } = await openModels(open);
  await search.fill("bulk");
  await tab.shows(/^5,000 of [\d,]+ models$/);

  await grid.press("End");
  await grid.getByRole("row", { name: "bulk-4999" }).getByText("default").waitFor();
  assert.ok((await grid.getByRole("row").count()) < 40);
  assert.ok(tab.asked("models.describe").length < 500);

  await search.fill("bulk-2500");
  await becomes(() => grid.getByRole("button").allTextContents(), ["bulk-2500"]);

  await tab.page.goBack();
  await tab.pickModel("4321");
  await tab.button("Model: lab/bulk-4321").waitFor();
});

test("with no provider, the first screen's own example leads to a model", async (t) => {
  const change = (config) => delete config.agents && delete config.models;
  const { open, gateway, provider, config } = await rig(t, { change });
  const tab = await open();
  await tab.says("Connect a provider");
  await tab.says("ANTHROPIC_API_KEY");

  const example = await tab.conversation.locator("pre").textContent();
  const completed = example
    .replace("http://127.0.0.1:8000", provider.url)
    .replace("{", `{ gateway: ${JSON.stringify(config.gateway)},`);
  gateway.configure(completed);
  await tab.button("Browse models").click();
  await tab.page.getByRole("option", { name: "my-model" }).click();
  await tab.exchange("hello");
  await tab.says("Done.");
});

test("the first screen finds the models of a running server", async (t) => {
  // Ollama's address is the stand-in's. No other plugin is left to ask its own usual address.
  const change = (config, gateway) => {
    const others = gateway.call("plugins.list").plugins.filter(({ id }) => id !== "ollama");
    config.plugins = { entries: Object.fromEntries(others.map(({ id }) => [id, { enabled: false }])) };
    delete config.agents;
    delete config.models;
  };
  const { open, gateway } = await rig(t, { change });
  assert.deepEqual(
    gateway
      .call("plugins.list")
      .plugins.filter(({ enabled }) => enabled)
      .map(({ id }) => id),
    ["ollama"],
  );
  const tab = await open();
  await tab.button("Look for local models").click();
  await tab.button("Browse models").click();
  await tab.page.getByRole("option", { name: "tiny:1b" }).click();
  await tab.button("Model: ollama/tiny:1b").waitFor();
});
