// Gives a test its own gateway, stand-in provider and browser profile, and fails it on any error in the page.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { Gateway } from "./gateway.js";
import { Provider } from "./provider.js";
import { Tab } from "./tab.js";

const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = candidates.find((file) => existsSync(file));
assert(executablePath, "chromium is not on PATH; install it");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

export const TOKENS = { admin: "admin+token/for=tests", write: "write-token-for-tests", read: "read-token-for-tests" };

/** A model on which fast mode has an effect. It has none on those of `lab`. */
export const FAST_MODEL = "minimax/MiniMax-M2.7";

/** Every provider that it can call is the stand-in at `url`. */
export function usualConfig(url) {
  const route = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "key-for-tests" };
  const efforts = (...supportedReasoningEfforts) => ({ reasoning: true, compat: { supportedReasoningEfforts } });
  const models = [
    { id: "deep", ...efforts("low", "medium", "high", "xhigh") },
    { id: "brief", ...efforts("low", "high") },
  ];
  const tokens = Object.entries(TOKENS).map(([scope, token]) => ({ token, scopes: [`operator.${scope}`] }));
  return {
    agents: { defaults: { model: "lab/deep", thinkingDefault: "medium" } },
    models: {
      providers: { lab: { ...route, models }, minimax: { baseUrl: url, apiKey: route.apiKey }, moonshot: route },
    },
    gateway: { auth: { token: TOKENS.admin, tokens } },
  };
}

/**
 * `change` edits the usual configuration, and `browserOptions` go to Playwright's `newContext`.
 * `open` opens a tab with the token of `scope`, or at `address`.
 */
export async function rig(t, { change = () => {}, ...browserOptions } = {}) {
  const provider = await new Provider().start();
  const gateway = new Gateway({ OLLAMA_HOST: provider.url });
  const context = await browser.newContext(browserOptions);
  const errors = [];
  t.after(async () => {
    await context.close();
    await gateway.remove();
    provider.stop();
    assert.deepEqual(errors, []);
  });
  context.on("weberror", (event) => errors.push(event.error().stack));
  context.on("console", (message) => {
    // Chromium remarks on the connections that tests break.
    if (message.type() === "error" && !message.text().startsWith("WebSocket ")) errors.push(message.text());
  });

  const config = usualConfig(provider.url);
  change(config, gateway);
  gateway.configure(config);
  await gateway.start();

  async function open({ scope = "admin", address, intercept = false } = {}) {
    const tab = new Tab(await context.newPage());
    if (intercept) await tab.intercept();
    await tab.page.goto(address ?? `${gateway.origin}/#token=${encodeURIComponent(TOKENS[scope])}`);
    if (!address)
      await tab.page
        .getByRole("list", { name: "Sessions", includeHidden: true })
        .locator("[aria-current]")
        .waitFor({ state: "attached" });
    return tab;
  }
  return { provider, gateway, config, context, open };
}
