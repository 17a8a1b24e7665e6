// The WebSocket to the gateway: its handshake, requests and events. It reconnects by itself.

/** @import { Events, Hello, Results } from "../protocol.js" */

const PROTOCOL = 4;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
const HANDSHAKE_MS = 10_000;

/** The request was not carried out. After any other error, it may or may not have been. */
export class Refusal extends Error {
  /** @param {{ code: string, message: string }} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export class Gateway {
  /** @type {"connecting" | "online" | "offline" | "locked"} `locked` waits for a token. */
  status = "connecting";
  /** Why the last token was turned down. */
  refusal = "";
  /** @type {Hello | undefined} */
  hello;
  /** @type {string | undefined} */
  token;

  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<string, { resolve: (payload: any) => void, reject: (error: Error) => void }>} */
  #waiting = new Map();
  #events = new EventTarget();
  #lastId = 0;
  #retryMs = FIRST_RETRY_MS;
  /** Either the next attempt, or the end of our patience with a silent socket. */
  #timer = 0;

  get isOnline() {
    return this.status === "online";
  }

  get isAdmin() {
    return this.hello?.auth.scopes.includes("operator.admin") ?? false;
  }

  get mayWrite() {
    return this.isAdmin || (this.hello?.auth.scopes.includes("operator.write") ?? false);
  }

  /** @param {string | undefined} token */
  open(token) {
    this.#hangUp();
    this.token = token;
    this.refusal = "";
    this.hello = undefined;
    this.#become(token ? "connecting" : "locked");
    if (token) this.#dial();
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(payload: Events[Name]) => void} listener
   */
  on(name, listener) {
    this.#events.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /**
   * Calls `listener` whenever all that the page has fetched may be stale: on connecting, and when the gateway reloads.
   * @param {() => void} listener
   */
  onFreshStart(listener) {
    this.on("status", () => this.isOnline && listener());
    this.on("sessions.changed", ({ sessionKey }) => sessionKey === undefined && listener());
  }

  /**
   * @template {keyof Results} Method
   * @param {Method} method
   * @param {object} params
   * @returns {Promise<Results[Method]>}
   */
  async request(method, params = {}) {
    if (!this.#socket || (!this.isOnline && method !== "connect")) throw new Error("the gateway is not connected");
    const id = String(++this.#lastId);
    const frame = JSON.stringify({ type: "req", id, method, params });
    const most = this.hello?.policy.maxPayload ?? Infinity;
    // The gateway would close the connection.
    if (new TextEncoder().encode(frame).length > most) {
      const message = `it is over the gateway’s limit of ${Math.floor(most / 2 ** 20)} MiB; shorten it`;
      throw new Refusal({ code: "INVALID_REQUEST", message });
    }
    this.#socket.send(frame);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #dial() {
    const address = new URL(".", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = () => this.#retry();
    this.#expectFrame();
  }

  /** @param {any} frame */
  #receive(frame) {
    this.#expectFrame();
    if (frame.type === "res") {
      const waiting = this.#waiting.get(frame.id);
      this.#waiting.delete(frame.id);
      if (frame.ok) waiting?.resolve(frame.payload);
      else waiting?.reject(new Refusal(frame.error));
    } else if (frame.event === "connect.challenge") {
      void this.#greet();
    } else {
      this.#events.dispatchEvent(new CustomEvent(frame.event, { detail: frame.payload }));
    }
  }

  async #greet() {
    try {
      this.hello = await this.request("connect", {
        minProtocol: PROTOCOL,
        maxProtocol: PROTOCOL,
        client: { id: "webchat-ui", version: "1", platform: "web", mode: "webchat" },
        role: "operator",
        scopes: ["operator.read", "operator.write", "operator.admin"],
        auth: { token: this.token },
      });
    } catch (error) {
      // Anything else ends with the socket closing, which brings another attempt.
      if (error instanceof Refusal && error.code !== "UNAVAILABLE") {
        this.#hangUp();
        this.refusal = error.message;
        this.#become("locked");
      }
      return;
    }
    this.#retryMs = FIRST_RETRY_MS;
    this.#expectFrame();
    this.#become("online");
  }

  /** The gateway ticks, so a long silence is a connection that died without closing. */
  #expectFrame() {
    const patience = this.hello ? this.hello.policy.tickIntervalMs * 2.5 : HANDSHAKE_MS;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry(), patience);
  }

  #retry() {
    this.#hangUp();
    this.#timer = setTimeout(() => this.#dial(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
    if (this.status !== "offline") this.#become("offline");
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = undefined;
    for (const { reject } of this.#waiting.values()) reject(new Error("the connection was lost"));
    this.#waiting.clear();
  }

  /** @param {Gateway["status"]} status */
  #become(status) {
    this.status = status;
    this.#events.dispatchEvent(new CustomEvent("status"));
  }
}
