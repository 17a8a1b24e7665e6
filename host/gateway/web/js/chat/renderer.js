// Has the gateway parse Markdown. Texts that are asked for together, as a history's are, go in one request.

/** @import { Rendered } from "../protocol.js" */
/** @import { Gateway } from "../state/gateway.js" */

/** @typedef {{ text: string, resolve: (rendered: Rendered | undefined) => void }} Job */

/** At three bytes each, this many UTF-16 units fit the method's limit. */
const LONGEST_BATCH = 340_000;

export class Renderer {
  #gateway;
  /** @type {Job[]} */
  #batch = [];
  #length = 0;

  /** @param {Gateway} gateway */
  constructor(gateway) {
    this.#gateway = gateway;
  }

  /**
   * @param {string} text
   * @returns {Promise<Rendered | undefined>} Nothing, if the text is too long or the gateway is away.
   */
  async render(text) {
    if (text.length > LONGEST_BATCH) return undefined;
    if (this.#length + text.length > LONGEST_BATCH) void this.#flush();
    if (this.#batch.length === 0) queueMicrotask(() => void this.#flush());
    this.#length += text.length + 1;
    return new Promise((resolve) => this.#batch.push({ text, resolve }));
  }

  async #flush() {
    const batch = this.#batch.splice(0);
    this.#length = 0;
    if (batch.length === 0) return;
    const texts = batch.map(({ text }) => text);
    const answer = await this.#gateway.request("markdown.render", { texts }).catch(() => undefined);
    batch.forEach(({ resolve }, index) => resolve(answer?.documents[index]));
  }
}
