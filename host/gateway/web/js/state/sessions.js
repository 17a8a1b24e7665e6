// The sessions that this tab has opened, kept up to date from the gateway's events.
// It passes on the `change` and `transcript` of the one in view.

import { Session } from "./session.js";

/** @import { Gateway } from "./gateway.js" */

export class Sessions extends EventTarget {
  /** @type {Session | undefined} */
  current;

  #gateway;
  /** @type {Map<string, Session>} */
  #opened = new Map();

  /** @param {Gateway} gateway */
  constructor(gateway) {
    super();
    this.#gateway = gateway;
    gateway.on("status", () => this.#opened.forEach((session) => session.takeStatus()));
    gateway.onFreshStart(() => void this.current?.load());
    gateway.on("chat", (event) => this.#opened.get(event.sessionKey)?.takeChatEvent(event));
    gateway.on("agent", (event) => this.#opened.get(event.sessionKey)?.takeAgentEvent(event));
    gateway.on("sessions.changed", ({ sessionKey, reason, session: row }) => {
      if (row) this.#opened.get(row.key)?.takeRow(row);
      // Another process's runs send no events here.
      if (reason === "external" && sessionKey === this.current?.key) void this.current?.load();
    });
  }

  /** @param {string} key */
  open(key) {
    if (key === this.current?.key) return;
    this.current = this.#opened.get(key) ?? this.#add(key);
    void this.current.load();
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event("transcript"));
  }

  /**
   * Calls `listener` with the session in view whenever its controls may differ.
   * @param {(session: Session) => void} listener
   */
  onChange(listener) {
    this.addEventListener("change", () => this.current && listener(this.current));
  }

  /** @param {string} key */
  #add(key) {
    const session = new Session(this.#gateway, key);
    for (const name of ["change", "transcript"]) {
      session.addEventListener(name, () => session === this.current && this.dispatchEvent(new Event(name)));
    }
    this.#opened.set(key, session);
    return session;
  }
}
