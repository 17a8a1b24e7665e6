// One session as the page knows it, and the rules of its controls. Only `pick` and `send` ever write to the gateway.
// It sends `change` when its controls may differ, and `transcript` when its turns do.

import { reason } from "../words.js";
import { Refusal } from "./gateway.js";
import { mergeHistory } from "./history.js";
import { recall, remember } from "./storage.js";
import { Turn } from "./turn.js";

/** @import { AgentEvent, ChatEvent, Overrides, Row } from "../protocol.js" */
/** @import { Gateway } from "./gateway.js" */

/** @typedef {keyof Overrides | "model"} Field */
/** @typedef {{ field: Field, value: string | null, isSaved: Promise<boolean> }} Pick */

export class Session extends EventTarget {
  /** @type {Row | undefined} The gateway's last word. It stays while a newer one loads. */
  row;
  /** @type {Turn[]} */
  turns = [];
  hasEarlier = false;
  /** Why the last thing that the user did failed. */
  problem = "";
  /** Why the turns and the row may be out of date. */
  loadProblem = "";
  /** Whether the draft is waiting for picks or for the gateway. */
  isSending = false;

  #gateway;
  #draft;
  /** @type {Pick[]} Those that are not yet answered, oldest first. */
  #picks = [];
  /** @type {{ message: string, idempotencyKey: string } | undefined} A message that the gateway may or may not have. */
  #inDoubt;
  #pages = 1;
  #lastLoad = 0;

  /**
   * @param {Gateway} gateway
   * @param {string} key
   */
  constructor(gateway, key) {
    super();
    this.#gateway = gateway;
    this.key = key;
    this.#draft = recall("tab", `draft.${key}`) ?? "";
  }

  get draft() {
    return this.#draft;
  }

  set draft(text) {
    this.#draft = text;
    remember("tab", `draft.${this.key}`, text);
    this.#tell("change");
  }

  get isReplying() {
    return this.turns.some((turn) => turn.isRunning);
  }

  get isWritable() {
    return this.#gateway.isOnline && this.#gateway.mayWrite && this.row !== undefined;
  }

  get acceptsPicks() {
    return this.isWritable && !this.isReplying && !this.isSending && this.pending("model") === undefined;
  }

  /**
   * The latest value picked for `field` that is still being saved. `null` is a pick that clears it.
   * @param {Field} field
   */
  pending(field) {
    return this.#picks.findLast((pick) => pick.field === field)?.value;
  }

  /**
   * Saves a choice at once. Picks go one at a time, so that the last one made is the last one stored.
   * @param {Field} field
   * @param {string | null} value
   */
  pick(field, value) {
    if (!this.acceptsPicks) return;
    this.#picks.push({ field, value, isSaved: this.#save(field, value, this.#picks.at(-1)) });
    this.#report("");
  }

  /**
   * @param {Field} field
   * @param {string | null} value
   * @param {Pick | undefined} previous
   */
  async #save(field, value, previous) {
    await previous?.isSaved;
    try {
      const { entry, resolved } = await this.#gateway.request("sessions.patch", { key: this.key, [field]: value });
      // In `resolved`, `thinkingLevel` is the level that applies, stored or not.
      this.takeRow({ ...entry, ...resolved, thinkingLevel: entry.thinkingLevel });
      return true;
    } catch (error) {
      this.problem = `The change was not ${error instanceof Refusal ? "saved" : "confirmed"}: ${reason(error)}`;
      return false;
    } finally {
      this.#picks.shift();
      this.#tell("change");
    }
  }

  /** Sends the draft once every pick is saved. Whatever fails, the draft stays. */
  async send() {
    const message = this.#draft;
    if (!this.isWritable || this.isSending || message.trim() === "") return;
    this.isSending = true;
    this.#report("");
    const saved = await Promise.all(this.#picks.map((pick) => pick.isSaved));
    const problem = saved.includes(false) ? `Your message was not sent. ${this.problem}` : await this.#deliver(message);
    this.isSending = false;
    this.#report(problem);
  }

  /** @param {string} message */
  async #deliver(message) {
    // Under the same key, a second attempt cannot start a second run.
    const attempt = this.#inDoubt?.message === message ? this.#inDoubt : { message, idempotencyKey: randomId() };
    this.#inDoubt = attempt;
    try {
      const { status } = await this.#gateway.request("chat.send", { sessionKey: this.key, ...attempt });
      if (status === "started") this.#turnOf(attempt.idempotencyKey, true).asked = message;
      else void this.load();
      this.#inDoubt = undefined;
      this.draft = "";
      this.#tell("transcript");
      return "";
    } catch (error) {
      if (!(error instanceof Refusal)) return `Your message may not have arrived: ${reason(error)}`;
      this.#inDoubt = undefined;
      return `Your message was not sent: ${reason(error)}`;
    }
  }

  async stop() {
    const stopping = this.#gateway.request("chat.abort", { sessionKey: this.key });
    await stopping.catch((error) => this.#report(`The reply was not stopped: ${reason(error)}`));
  }

  async load() {
    const load = ++this.#lastLoad;
    const page = (offset = 0) => this.#gateway.request("chat.history", { sessionKey: this.key, offset });
    try {
      const latest = await page();
      let { messages, nextOffset } = latest;
      for (let pages = 1; pages < this.#pages && nextOffset !== undefined; pages += 1) {
        const earlier = await page(nextOffset);
        messages = earlier.messages.concat(messages);
        nextOffset = earlier.nextOffset;
      }
      if (load !== this.#lastLoad) return;
      if (this.#isCurrent(latest.sessionInfo)) this.row = latest.sessionInfo;
      this.hasEarlier = nextOffset !== undefined;
      this.turns = mergeHistory(this.turns, messages, latest.sessionInfo);
      this.loadProblem = "";
    } catch (error) {
      if (this.#gateway.isOnline) this.loadProblem = `The session could not be loaded: ${reason(error)}`;
    }
    this.#tell("change", "transcript");
  }

  async loadEarlier() {
    this.#pages += 1;
    await this.load();
  }

  /** @param {Row} row */
  takeRow(row) {
    if (!this.#isCurrent(row)) return;
    const [before, after] = [this.row?.effective, row.effective];
    this.row = row;
    // These two decide what the gateway puts in a history.
    if (before && (before.reasoning !== after?.reasoning || before.verbose !== after?.verbose)) void this.load();
    this.#tell("change");
  }

  /** @param {AgentEvent} event */
  takeAgentEvent(event) {
    this.#turnOf(event.runId, event.stream === "user").takeAgentEvent(event);
    this.#tell("transcript");
  }

  /** @param {ChatEvent} event */
  takeChatEvent(event) {
    const turn = this.#turnOf(event.runId, false);
    turn.takeChatEvent(event);
    this.#tell("transcript");
    if (turn.isRunning) return;
    this.#tell("change");
    if (turn.hasGaps) void this.load();
  }

  /** The connection came or went. */
  takeStatus() {
    if (!this.#gateway.isOnline) {
      for (const turn of this.turns) turn.hasGaps ||= turn.isRunning;
      // The gateway that comes back may have another store, whose rows look older.
      this.row &&= { ...this.row, updatedAt: 0 };
    }
    this.#tell("change");
  }

  /**
   * Answers and events can overtake each other.
   * @param {Row} row
   */
  #isCurrent(row) {
    return (row.updatedAt ?? 0) >= (this.row?.updatedAt ?? 0);
  }

  /**
   * @param {string} runId
   * @param {boolean} isStart Whether this is the first that anyone hears of the run.
   */
  #turnOf(runId, isStart) {
    let turn = this.turns.findLast((known) => known.runId === runId);
    if (!turn) {
      turn = new Turn(runId);
      turn.hasGaps = !isStart;
      this.turns.push(turn);
      this.#tell("change");
    }
    return turn;
  }

  /** @param {string} problem */
  #report(problem) {
    this.problem = problem;
    this.#tell("change");
  }

  /** @param {("change" | "transcript")[]} names */
  #tell(...names) {
    for (const name of names) this.dispatchEvent(new Event(name));
  }
}

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP to another machine. */
function randomId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
}
