// A browser tab with the web chat, whose controls are found as a screen reader would find them.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 30_000;

/** Waits until `read` gives `expected`. */
export async function becomes(read, expected) {
  for (const start = Date.now(); ; await sleep(20)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() - start > PATIENCE_MS) throw error;
    }
  }
}

export class Tab {
  /** Every request that the page has made. */
  requests = [];
  #held = new Map();
  #unanswered = new Set();

  constructor(page) {
    this.page = page;
    this.slider = page.getByRole("slider", { name: "Thinking level" });
    this.model = page.getByRole("button", { name: /^Model:/ });
    this.fast = page.getByRole("radiogroup", { name: "Fast mode" });
    this.box = page.getByRole("textbox", { name: "Message" });
    this.conversation = page.getByRole("region", { name: "Conversation" });
    this.alert = page.getByRole("alert");
    page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => this.#note(payload)));
  }

  /** Puts the test between the page and the gateway, which `hold` and `loseAnswerTo` need. */
  async intercept() {
    this.page.removeAllListeners("websocket");
    await this.page.routeWebSocket(/./, (socket) => {
      const server = socket.connectToServer();
      const doomed = new Set();
      socket.onMessage((frame) => {
        const { id, method } = this.#note(frame);
        if (this.#unanswered.delete(method)) doomed.add(id);
        if (this.#held.has(method)) this.#held.get(method).push(() => server.send(frame));
        else server.send(frame);
      });
      this.cut = () => Promise.all([socket.close(), server.close()]);
      server.onMessage((frame) => (doomed.has(JSON.parse(frame).id) ? this.cut() : socket.send(frame)));
    });
  }

  /** Keeps requests for `method` from the gateway until the function that this returns is called. */
  hold(method) {
    const waiting = [];
    this.#held.set(method, waiting);
    return () => {
      this.#held.delete(method);
      for (const send of waiting) send();
    };
  }

  /** Cuts the connection in place of the answer to the next request for `method`. */
  loseAnswerTo(method) {
    this.#unanswered.add(method);
  }

  /** The params of the page's requests for `method`. */
  asked(method) {
    return this.requests.filter((request) => request.method === method).map(({ params }) => params);
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  radio(group, name) {
    return this.page.getByRole("radiogroup", { name: group }).getByRole("radio", { name });
  }

  stops() {
    return this.page.locator("#stops span").allTextContents();
  }

  showsLevel(reading) {
    return becomes(() => this.slider.getAttribute("aria-valuetext"), reading);
  }

  shows(text) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  says(text) {
    return this.conversation.getByText(text).first().waitFor();
  }

  /** Whether the model, effort and fast controls are enabled. */
  controls() {
    const controls = [this.model, this.slider, this.radio("Fast mode", "On")];
    return Promise.all(controls.map((control) => control.isEnabled()));
  }

  isIdle() {
    return becomes(() => this.model.isEnabled(), true);
  }

  pickLevel(label) {
    return this.page.locator("#stops").getByText(label, { exact: true }).click();
  }

  async pickModel(query) {
    await this.model.click();
    await this.page.getByRole("combobox").fill(query);
    await this.page.keyboard.press("Enter");
  }

  async submit(text) {
    await this.box.fill(text);
    await this.box.press("Enter");
  }

  /** Sends a message, and waits until it is answered. */
  async exchange(text) {
    await this.submit(text);
    await becomes(() => this.box.inputValue(), "");
    await this.isIdle();
  }

  #note(frame) {
    const request = JSON.parse(frame);
    this.requests.push(request);
    return request;
  }
}
