// The built binary serving from a home of its own, in an environment that holds nobody's keys.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BINARY = resolve(
  process.env.THINKDIAL_BIN ?? fileURLToPath(new URL("../../../target/debug/thinkdial", import.meta.url)),
);

export class Gateway {
  home = mkdtempSync(join(tmpdir(), "thinkdial-browser-"));
  port = 0;
  #env;
  #child;

  constructor(env = {}) {
    this.#env = { THINKDIAL_HOME: this.home, ...env };
  }

  configure(config) {
    const file = join(this.home, "config.json5");
    writeFileSync(`${file}.new`, typeof config === "string" ? config : JSON.stringify(config));
    renameSync(`${file}.new`, file);
  }

  /** Starts it, on the port that it had before if it had one. */
  async start(flags = []) {
    const args = [...flags, "--json", "serve", "--port", String(this.port)];
    this.#child = spawn(BINARY, args, { env: this.#env, stdio: ["ignore", "pipe", "pipe"] });
    let log = "";
    this.#child.stderr.on("data", (text) => (log += text));
    await once(this.#child, "spawn");
    for await (const line of createInterface(this.#child.stdout)) {
      ({ url: this.link, port: this.port } = JSON.parse(line));
      this.origin = new URL(this.link).origin;
      return;
    }
    throw new Error(`thinkdial serve printed no link: ${log}`);
  }

  async kill() {
    if (this.#child?.kill("SIGKILL")) await once(this.#child, "exit");
  }

  /** Calls a method from another process, which shares only the home. */
  call(method, params = {}) {
    const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`;
    const lines = execFileSync(BINARY, ["rpc"], { env: this.#env, input, encoding: "utf8" }).trim().split("\n");
    const { result, error } = lines.map((line) => JSON.parse(line)).find(({ id }) => id === 1);
    if (error) throw new Error(error.message);
    return result;
  }

  /** Has another process send messages to the main session, each after the last one's answer. */
  async chat(messages) {
    const child = spawn(BINARY, ["rpc"], { env: this.#env, stdio: ["pipe", "pipe", "ignore"] });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    for (const [id, message] of messages.entries()) {
      const params = { sessionKey: "main", message, idempotencyKey: `run-${id}` };
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "chat.send", params })}\n`);
      while (JSON.parse((await lines.next()).value).params?.state !== "final");
    }
    child.stdin.end();
    await once(child, "exit");
  }

  /** The session's row as the store has it. */
  stored(key = "main") {
    return this.call("sessions.list").sessions.find((row) => row.key === key);
  }

  async remove() {
    await this.kill();
    rmSync(this.home, { recursive: true });
  }
}
