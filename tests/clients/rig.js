// The built binary in a home of its own, with a stand-in provider on loopback.

/** @import { TestContext } from "node:test" */
/** @import { GatewayClientOptions } from "@openclaw/gateway-client" */

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

import { GatewayClient } from "@openclaw/gateway-client";

const BINARY = process.env.THINKDIAL_BIN ?? join(import.meta.dirname, "../../target/debug/thinkdial");

/**
 * A chat-completions server that reasons, then answers "Four.". It never ends its reply to "stall".
 * @param {TestContext} t
 */
async function startProvider(t) {
  /** @type {any[]} */
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    const send = (/** @type {object} */ choice) => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    send({ delta: { reasoning_content: "Add them." } });
    send({ delta: { content: "Four." } });
    if (requests.at(-1).messages.at(-1).content === "stall") return;
    send({ delta: {}, finish_reason: "stop" });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { baseUrl: `http://127.0.0.1:${port}/v1`, requests };
}

/** @param {TestContext} t */
export async function startGateway(t) {
  const { baseUrl, requests } = await startProvider(t);
  const home = await mkdtemp(join(tmpdir(), "thinkdial-"));
  const model = { id: "thinker", reasoning: true, compat: { supportedReasoningEfforts: ["low", "medium", "high"] } };
  const config = {
    agents: { defaults: { model: "acme/thinker" } },
    models: { providers: { acme: { api: "openai-completions", baseUrl, models: [model] } } },
  };
  await writeFile(join(home, "config.json5"), JSON.stringify(config));

  const child = spawn(BINARY, ["serve", "--port", "0"], { env: { THINKDIAL_HOME: home } });
  child.stderr.pipe(process.stderr);
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill("SIGKILL");
    await exited;
    await rm(home, { recursive: true });
  });
  const failed = exited.then(([code]) => Promise.reject(new Error(`the gateway exited with ${code}`)));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const link = new URL(line);
  const token = new URLSearchParams(link.hash.slice(1)).get("token") ?? "";

  /** @param {GatewayClientOptions} [options] */
  const connect = (options) => connectClient(t, { url: `ws://${link.host}`, token, ...options });
  return { child, requests, connect };
}

/**
 * @param {TestContext} t
 * @param {GatewayClientOptions} options
 */
async function connectClient(t, options) {
  /** @type {any[]} Every event's frame so far. */
  const frames = [];
  const emitter = new EventEmitter();
  const client = new GatewayClient({
    onHelloOk: (hello) => emitter.emit("hello", hello),
    onConnectError: (error) => emitter.listenerCount("error") && emitter.emit("error", error),
    onEvent: (frame) => emitter.emit("event", frames.push(frame)),
    onGap: (gap) => t.assert.fail(`events were lost: ${JSON.stringify(gap)}`),
    ...options,
  });
  t.after(() => client.stop());
  client.start();
  const [hello] = await once(emitter, "hello");

  /**
   * The payload of the first event, past or to come, for which `wanted` holds.
   * @param {(payload: any) => boolean} wanted
   */
  async function event(wanted) {
    const find = () => frames.map(({ payload }) => payload).find(wanted);
    while (!find()) await once(emitter, "event");
    return find();
  }
  /** @type {(method: string, params?: object) => Promise<any>} */
  const request = (method, params) => client.request(method, params);
  return { hello, frames, event, request };
}
