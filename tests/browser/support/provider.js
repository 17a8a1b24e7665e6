// A stand-in for a provider on loopback. A test scripts each reply, and sees each request.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A reply in the chat-completions dialect. */
class Reply {
  #response;

  constructor(response) {
    this.#response = response;
    response.setHeader("content-type", "text/event-stream");
  }

  say(content) {
    return this.#send({ delta: { content } });
  }

  think(text) {
    return this.#send({ delta: { reasoning_content: text } });
  }

  end(reason = "stop") {
    this.#send({ delta: {}, finish_reason: reason }).#response.end("data: [DONE]\n\n");
  }

  callTool(name, input) {
    const call = { index: 0, id: "call-1", type: "function", function: { name, arguments: JSON.stringify(input) } };
    this.#send({ delta: { tool_calls: [call] } }).end("tool_calls");
  }

  refuse(message) {
    this.#response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
  }

  #send(choice) {
    this.#response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
    return this;
  }
}

/** A reply in the messages dialect, which is where fast mode has an effect. It is one block of text. */
class MessagesReply {
  #response;

  constructor(response) {
    this.#response = response;
    response.setHeader("content-type", "text/event-stream");
    this.#send("message_start", { message: { role: "assistant", content: [] } });
    this.#send("content_block_start", { index: 0, content_block: { type: "text", text: "" } });
  }

  say(text) {
    return this.#send("content_block_delta", { index: 0, delta: { type: "text_delta", text } });
  }

  end() {
    this.#send("content_block_stop", { index: 0 }).#send("message_delta", { delta: { stop_reason: "end_turn" } });
    this.#send("message_stop").#response.end();
  }

  #send(type, fields) {
    this.#response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    return this;
  }
}

const DIALECTS = { "/v1/chat/completions": Reply, "/v1/messages": MessagesReply };

export class Provider {
  /** The bodies of the chat requests so far. */
  requests = [];
  #scripts = [];
  #server = createServer((request, response) => this.#answer(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  /** Resolves with the reply to the next request that no earlier call has claimed. Others are told "Done.". */
  next() {
    return new Promise((resolve) => this.#scripts.push(resolve));
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  async #answer(request, response) {
    // It passes for Ollama as far as listing models goes.
    if (request.url === "/api/tags") return response.end(JSON.stringify({ models: [{ name: "tiny:1b" }] }));
    const Dialect = DIALECTS[request.url];
    if (!Dialect) return response.end("{}");
    this.requests.push(await json(request));
    const script = this.#scripts.shift() ?? ((reply) => reply.say("Done.").end());
    script(new Dialect(response));
  }
}
