// OpenClaw's client, unchanged, against the gateway. What it receives is checked against OpenClaw's own schemas.

import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { test } from "node:test";

import { createSessionProjection, reduceSessionProjectionRunEvent } from "@openclaw/gateway-client";
import { ChatEventSchema, EventFrameSchema, HelloOkSchema } from "@openclaw/gateway-protocol";
import { Errors } from "typebox/value";

import { startGateway } from "./rig.js";

/**
 * @param {import("typebox").TSchema} schema
 * @param {unknown} value
 */
const assertFits = (schema, value) => assert.deepEqual(Errors(schema, value), [], JSON.stringify(value));

test("it connects with its defaults, and as a device that signs the challenge", async (t) => {
  const { connect } = await startGateway(t);
  const { hello } = await connect();
  assertFits(HelloOkSchema, hello);
  assert.deepEqual(hello.auth.scopes, ["operator.admin"]);

  const { privateKey } = generateKeyPairSync("ed25519");
  const device = await connect({
    deviceIdentity: { deviceId: "laptop", privateKeyPem: "held by the signer", publicKeyPem: "public" },
    hostDeps: {
      signDevicePayload: (_, payload) => sign(null, Buffer.from(payload), privateKey).toString("base64url"),
      publicKeyRawBase64UrlFromPem: () => String(privateKey.export({ format: "jwk" }).x),
    },
  });
  assert.equal(device.hello.protocol, 4);
});

test("it patches and lists sessions, and hears of the change", async (t) => {
  const { connect } = await startGateway(t);
  const [writer, reader] = [await connect(), await connect({ scopes: ["operator.read"] })];
  const patched = await writer.request("sessions.patch", { key: "main", thinkingLevel: "high", fastMode: "auto" });
  assert.equal(patched.resolved.thinkingLevel, "high");
  assert.equal((await reader.event(({ reason }) => reason === "patch")).sessionKey, "main");

  const [row] = (await reader.request("sessions.list")).sessions;
  assert.deepEqual([row.key, row.thinkingLevel, row.fastMode], ["main", "high", "auto"]);
  assert.ok(row.thinkingOptions.includes("high"));
  await assert.rejects(writer.request("sessions.patch", { key: "main", thinkingLevel: "xhigh" }), {
    gatewayCode: "INVALID_REQUEST",
    message: /^thinkingLevel "xhigh" is not supported for acme\/thinker/,
  });
  await assert.rejects(reader.request("sessions.patch", { key: "main", thinkingLevel: null }), {
    gatewayCode: "FORBIDDEN",
    message: "missing scope: operator.write",
  });
});

test("it chats at the patched level, and its projection of the events ends with the answer", async (t) => {
  const { connect, requests } = await startGateway(t);
  const { request, event, frames } = await connect();
  await request("sessions.patch", { key: "main", thinkingLevel: "low", reasoningLevel: "on" });
  const started = await request("chat.send", { sessionKey: "main", message: "2+2?", idempotencyKey: "sum" });
  assert.deepEqual(started, { runId: "sum", status: "started" });
  await event(({ state }) => state === "final");
  assert.equal(requests[0].reasoning_effort, "low");
  assert.equal((await event(({ stream }) => stream === "thinking")).data.text, "Add them.");

  let projection = createSessionProjection({ sessionKey: "main" });
  for (const { payload } of frames.filter((frame) => frame.event === "chat")) {
    projection = reduceSessionProjectionRunEvent(projection, payload)?.projection ?? projection;
  }
  const answer = { type: "text", text: "Four." };
  assert.partialDeepStrictEqual(projection.runs.sum, { status: "completed", message: { content: [answer] } });
  const { messages } = await request("chat.history", { sessionKey: "main" });
  assert.deepEqual(messages[1].content, [{ type: "thinking", thinking: "Add them." }, answer]);
});

test("every state of a run fits its schema", async (t) => {
  const { request, event, frames } = await (await startGateway(t)).connect();
  const send = (/** @type {string} */ message) =>
    request("chat.send", { sessionKey: "main", message, idempotencyKey: message });
  await Promise.all(["/think low", "/think xhigh", "stall"].map(send));
  await event(({ state }) => state === "delta");
  await request("chat.abort", { sessionKey: "main", runId: "stall" });
  for (const wanted of ["status", "final", "error", "aborted"]) await event(({ state }) => state === wanted);
  for (const frame of frames) {
    assertFits(EventFrameSchema, frame);
    if (frame.event === "chat") assertFits(ChatEventSchema, frame.payload);
  }
});

test("it takes a message that comes in fragments", async (t) => {
  const { request } = await (await startGateway(t)).connect();
  const text = "é猫".repeat(100_000);
  assert.equal((await request("directives.parse", { text })).text, text);
});

test("it stops retrying a wrong token", async (t) => {
  const { connect } = await startGateway(t);
  const { promise: paused, resolve: onReconnectPaused } = Promise.withResolvers();
  await assert.rejects(connect({ token: "wrong", onReconnectPaused }), /unauthorized/);
  assert.partialDeepStrictEqual(await paused, { detailCode: "AUTH_TOKEN_MISMATCH" });
});

test("it is told of a shutdown", async (t) => {
  const { connect, child } = await startGateway(t);
  const { promise: closed, resolve: onClose } = Promise.withResolvers();
  const { frames } = await connect({ onClose });
  child.kill("SIGTERM");
  assert.equal(await closed, 1012);
  assert.equal(frames.at(-1).event, "shutdown");
});
