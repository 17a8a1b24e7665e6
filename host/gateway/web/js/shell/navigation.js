// Shows the page and the session that the address names, and starts new sessions.

import { dismissible, find, write } from "../dom.js";
import { place, sessionLink } from "../state/address.js";

/** @param {import("../main.js").App} app */
export function mountNavigation({ gateway, sessions }) {
  const sidebar = find("sidebar");
  const start = find("new-session", HTMLButtonElement);
  const dialog = dismissible(find("session-dialog", HTMLDialogElement));
  const name = find("session-name", HTMLInputElement);

  function show() {
    const { isModels, sessionKey } = place();
    const mainKey = gateway.hello?.snapshot.sessionDefaults.mainSessionKey;
    const key = sessionKey ?? (isModels ? sessions.current?.key : undefined) ?? mainKey;
    find("chat-page").hidden = isModels;
    find("models-page").hidden = !isModels;
    find("models-link").ariaCurrent = isModels ? "page" : null;
    start.disabled = !gateway.mayWrite;
    if (key === undefined) return;
    sessions.open(key);
    const title = isModels ? "Models" : key;
    write(find("title"), title);
    document.title = `${title} · thinkdial`;
  }
  gateway.on("status", show);
  addEventListener("hashchange", show);

  // On a narrow screen the sidebar covers the page.
  sidebar.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a, .entry")) sidebar.togglePopover(false);
  });

  start.addEventListener("click", () => {
    name.value = new Date().toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
    dialog.showModal();
    name.select();
  });
  find("session-form").addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close();
    location.hash = sessionLink(name.value.trim());
  });
}
