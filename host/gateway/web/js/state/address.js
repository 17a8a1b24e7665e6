// The address's fragment, which no server is sent: it names the page in view, and brings the token once.

import { recall, remember } from "./storage.js";

// A `+` in a pasted token is not a space.
const fragment = () => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));

/** The token in the address, which it then leaves for this tab's storage. */
export function takeToken() {
  const fields = fragment();
  const token = fields.get("token");
  if (token === null) return undefined;
  const rest = location.hash
    .slice(1)
    .split("&")
    .filter((field) => !field.startsWith("token="));
  history.replaceState(null, "", rest.length > 0 ? `#${rest.join("&")}` : location.pathname);
  remember("tab", "token", token);
  return token;
}

/** A tab keeps its own token, so two tabs can have different scopes. */
export const storedToken = () => recall("tab", "token") ?? recall("browser", "token");

/** @param {string | undefined} token One that the gateway accepted, or none to forget it. */
export function storeToken(token) {
  remember("tab", "token", token);
  remember("browser", "token", token);
}

export const place = () => ({ isModels: fragment().has("models"), sessionKey: fragment().get("session") || undefined });

/** @param {string} key */
export const sessionLink = (key) => `#session=${encodeURIComponent(key).replaceAll("%3A", ":")}`;
