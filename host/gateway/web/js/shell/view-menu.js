// The viewer's own preferences. They stay in this browser and change no session.

import { segments } from "../controls/segments.js";
import { find, write } from "../dom.js";
import { recall, remember } from "../state/storage.js";

/** @type {Record<string, string>} What the switch shows, by the session's visibility. */
const REASONING_HINTS = {
  on: "Shown above each answer",
  stream: "Shown while the model thinks",
  off: "This session withholds it. Send /reasoning on.",
};

/** @param {import("../main.js").App} app */
export function mountViewMenu({ sessions }) {
  const reasoning = find("show-reasoning", HTMLInputElement);
  const theme = segments("Theme", ["system", "light", "dark"], (value) => choose("theme", value));

  function draw() {
    const chosen = recall("browser", "theme") ?? "system";
    theme.show({ value: chosen });
    reasoning.checked = recall("browser", "reasoning") !== "hidden";
    Object.assign(document.documentElement.dataset, {
      theme: chosen,
      reasoning: reasoning.checked ? "shown" : "hidden",
    });
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  function choose(name, value) {
    remember("browser", name, value);
    draw();
  }

  find("theme").append(theme.group);
  reasoning.addEventListener("change", () => choose("reasoning", reasoning.checked ? "shown" : "hidden"));
  addEventListener("storage", draw);
  sessions.onChange(({ row }) => write(find("reasoning-hint"), REASONING_HINTS[row?.effective?.reasoning ?? ""] ?? ""));
  draw();
}
