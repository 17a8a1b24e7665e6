// A row of radio buttons for a setting, which tells a stored choice from an inherited one and can clear it.

import { element, icon, write } from "../dom.js";
import { capitalized } from "../words.js";

/**
 * @typedef {object} Shown
 * @property {string | undefined} value
 * @property {string} [hint]
 * @property {boolean} [isInherited]
 * @property {boolean} [isDisabled]
 * @property {"enabled" | "disabled"} [reset] The button that clears the choice, if there is one to clear.
 */

/**
 * @param {string} title
 * @param {string[]} values
 * @param {(value: string) => void} choose
 * @param {() => void} [clear]
 */
export function segments(title, values, choose, clear) {
  const name = `segments-${title.toLowerCase().replaceAll(" ", "-")}`;
  // A click, unlike a change, also comes for the inherited value, which it turns into a choice.
  const radios = values.map((value) => element("input", { type: "radio", name, value, onclick: () => choose(value) }));
  const labels = radios.map((radio) => element("label", {}, radio, capitalized(radio.value)));
  const hint = element("small", { id: `${name}-hint` });
  const label = `Reset ${title.toLowerCase()}`;
  const reset = element("button", { className: "square reset", ariaLabel: label, title: label }, icon("undo"));
  const options = element("div", { className: "segments" }, ...labels);
  const caption = element("span", {}, title, hint);
  const group = element("div", { className: "setting", role: "radiogroup", ariaLabel: title }, caption, reset, options);
  group.setAttribute("aria-describedby", hint.id);
  reset.addEventListener("click", () => {
    clear?.();
    radios.find((radio) => radio.checked)?.focus();
  });

  /** @param {Shown} shown */
  function show(shown) {
    for (const radio of radios) {
      radio.checked = radio.value === shown.value;
      radio.disabled = shown.isDisabled ?? false;
    }
    options.classList.toggle("inherited", shown.isInherited ?? false);
    write(hint, shown.hint ?? "");
    reset.hidden = shown.reset === undefined;
    reset.disabled = shown.reset === "disabled";
  }
  return { group, show };
}
