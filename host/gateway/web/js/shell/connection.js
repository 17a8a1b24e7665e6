// Finds the token or asks for it, and shows how the connection stands.

import { find, write } from "../dom.js";
import { storeToken, storedToken, takeToken } from "../state/address.js";
import { capitalized } from "../words.js";

/** @param {import("../main.js").App} app */
export function mountConnection({ gateway }) {
  const field = find("token", HTMLInputElement);
  const indicator = find("connection");

  gateway.on("status", () => {
    const { status, refusal } = gateway;
    const access = gateway.isAdmin ? "Admin" : gateway.mayWrite ? "Can chat" : "Read-only";
    find("app").hidden = status === "locked";
    find("sign-in").hidden = status !== "locked";
    indicator.dataset.status = status;
    write(indicator, gateway.isOnline ? `Connected · ${access}` : "Connecting…");
    write(find("offline"), status === "offline" ? "The gateway cannot be reached. Reconnecting…" : "");
    write(find("sign-in-problem"), capitalized(refusal));
    if (gateway.isOnline) storeToken(gateway.token);
    if (status === "locked") field.focus();
  });

  find("sign-in-form").addEventListener("submit", (event) => {
    event.preventDefault();
    gateway.open(field.value.trim());
    field.value = "";
  });
  find("sign-out").addEventListener("click", () => {
    storeToken(undefined);
    location.reload();
  });
  // A link that is pasted into an open tab loads nothing anew.
  addEventListener("hashchange", () => {
    const token = takeToken();
    if (token) gateway.open(token);
  });
  gateway.open(takeToken() ?? storedToken());
}
