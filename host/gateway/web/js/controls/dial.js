// The effort slider. Its stops and their labels are the session row's, and it says where an inherited level is from.

import { element, fill, find, write } from "../dom.js";
import { capitalized, levelLabel, thinkingSource } from "../words.js";

/** @import { Offer } from "../protocol.js" */
/** @import { Session } from "../state/session.js" */

/** @param {import("../main.js").App} app */
export function mountDial({ sessions }) {
  const dial = find("dial");
  const slider = find("effort", HTMLInputElement);
  const stops = find("stops");
  const reset = find("level-reset", HTMLButtonElement);
  /** @type {Offer[]} */
  let offers = [];
  /** @type {string | undefined} The level under the thumb while it is dragged. */
  let held;

  /** @param {Session} session */
  function draw(session) {
    const { row, acceptsPicks } = session;
    dial.hidden = !row?.effective;
    if (!row?.effective || !row.inherited) return;
    if (JSON.stringify(offers) !== JSON.stringify(row.thinkingLevels)) {
      offers = row.thinkingLevels;
      fill(stops, ...offers.map(({ id, label }) => element("span", { onclick: () => pick(id) }, capitalized(label))));
    }
    if (!acceptsPicks) held = undefined;

    const chosen = held ?? session.pending("thinkingLevel");
    const isInherited = chosen === null || (chosen === undefined && row.thinkingLevel === undefined);
    const level = chosen ?? (isInherited ? row.inherited : row.effective).thinking.level;
    const position = offers.findIndex(({ id }) => id === level);
    const reading = `${isInherited ? "Inherited: " : ""}${levelLabel(row, level)}`;

    write(find("level"), reading);
    write(find("level-source"), isInherited ? capitalized(thinkingSource(row.inherited.thinking)) : "");
    write(reset, `Reset to ${levelLabel(row, row.inherited.thinking.level)}`);
    reset.hidden = isInherited;
    reset.disabled = !acceptsPicks;
    slider.max = String(Math.max(offers.length - 1, 0));
    slider.valueAsNumber = position;
    slider.ariaValueText = reading;
    slider.disabled = !acceptsPicks || offers.length < 2;
    dial.classList.toggle("inherited", isInherited);
    dial.classList.toggle("crowded", offers.length > 7);
    dial.style.setProperty("--stops", String(offers.length));
    dial.style.setProperty("--position", String(position));
    [...stops.children].forEach((stop, index) => stop.classList.toggle("current", index === position));
  }

  /** @param {string | null | undefined} level */
  function pick(level) {
    held = undefined;
    if (level !== undefined) sessions.current?.pick("thinkingLevel", level);
  }
  const underThumb = () => offers[slider.valueAsNumber]?.id;

  slider.addEventListener("input", () => {
    held = underThumb();
    if (sessions.current) draw(sessions.current);
  });
  slider.addEventListener("change", () => pick(underThumb()));
  // No `change` comes for a drag that ends where it began, or for choosing the inherited level itself.
  slider.addEventListener("click", () => (held || dial.classList.contains("inherited")) && pick(underThumb()));
  slider.addEventListener("keydown", ({ key }) => key === "Enter" && pick(underThumb()));
  // A touch can end without either, and the dial must not go on showing a level that was never picked.
  const release = () => {
    held = undefined;
    if (sessions.current) draw(sessions.current);
  };
  for (const name of ["touchend", "touchcancel", "blur"]) slider.addEventListener(name, () => setTimeout(release));
  reset.addEventListener("click", () => {
    pick(null);
    slider.focus();
  });
  sessions.onChange(draw);
}
