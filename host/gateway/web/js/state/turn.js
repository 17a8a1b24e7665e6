// One message and all that came of it, built up from a run's events.

/** @import { AgentEvent, Call, ChatEvent, Message } from "../protocol.js" */

/**
 * @typedef {object} Part
 * @property {"answer" | "reasoning" | "tool" | "failed-tool" | "notice" | "trace" | "error"} kind
 * @property {string} text
 */

/** @param {Message} message */
export const textOf = ({ content }) => content.map((block) => (block.type === "text" ? block.text : "")).join("");

export class Turn {
  /** What the user wrote. */
  asked = "";
  /** @type {number | undefined} When the transcript says it was written, if this turn was found there. */
  askedAt;
  /** @type {Part[]} */
  parts = [];
  /** @type {Call[]} The requests that it made. Only a page that watched the run knows them. */
  calls = [];
  isRunning = false;
  /** Whether the page may have missed some of its events. */
  hasGaps = false;

  /** The answer of all its calls, and where the current call's share begins. */
  #answer = "";
  #answerStart = 0;
  /** @type {Partial<Record<Part["kind"], Part>>} The parts that the current call is adding to. */
  #growing = {};

  /** @param {string} [runId] */
  constructor(runId) {
    this.runId = runId;
    this.isRunning = runId !== undefined;
  }

  get answer() {
    return this.parts.flatMap(({ kind, text }) => (kind === "answer" ? text.trim() : [])).join("\n\n");
  }

  /** Whether a model had a part in it. Directives alone are answered by the gateway, and leave no transcript. */
  get mayBeStored() {
    return this.calls.length > 0 || this.#answer !== "" || this.hasGaps;
  }

  /** @param {AgentEvent} event */
  takeAgentEvent({ stream, data }) {
    if (stream === "user") {
      this.asked = data.text;
    } else if (stream === "call") {
      this.calls.push(data);
      this.#answerStart = this.#answer.length;
      this.#growing = {};
    } else if (stream === "thinking") {
      this.#grow("reasoning").text += data.delta;
    } else if (stream === "tool") {
      if (data.summary) this.parts.push({ kind: data.failed ? "failed-tool" : "tool", text: data.summary });
    } else if (stream === "notice" || stream === "trace") {
      this.parts.push({ kind: stream, text: data.text });
    }
  }

  /** @param {ChatEvent} event */
  takeChatEvent({ state, message, deltaText = "", replace, errorMessage }) {
    if (state === "status") return;
    if (state === "delta") {
      this.#setAnswer(message ? textOf(message) : (replace ? "" : this.#answer) + deltaText);
      return;
    }
    if (message && !message.notice && this.mayBeStored) this.#setAnswer(textOf(message));
    else if (message) this.parts.push({ kind: "notice", text: textOf(message) });
    if (state === "aborted") this.parts.push({ kind: "notice", text: errorMessage ?? "The reply was stopped." });
    if (state === "error") this.parts.push({ kind: "error", text: errorMessage ?? "The run failed." });
    // A streamed preview gives way to the answer.
    if (this.calls.at(-1)?.settings.reasoning === "stream") {
      this.parts = this.parts.filter(({ kind }) => kind !== "reasoning");
    }
    this.isRunning = false;
  }

  /** @param {string} text */
  #setAnswer(text) {
    this.#answer = text;
    this.#grow("answer").text = text.slice(this.#answerStart);
  }

  /** @param {Part["kind"]} kind */
  #grow(kind) {
    const part = (this.#growing[kind] ??= { kind, text: "" });
    if (!this.parts.includes(part)) this.parts.push(part);
    return part;
  }
}
