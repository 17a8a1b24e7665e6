// The "why" panel: for each request of a turn, what applied, which layer decided, and the fields that were sent.

import { element, icon } from "../dom.js";
import { capitalized, sourceName, thinkingSource } from "../words.js";

/** @import { Call } from "../protocol.js" */

/** @param {Call[]} calls */
export function whyPanel(calls) {
  // A retry or a tool round usually repeats the request before it.
  const distinct = [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()];
  const last = calls.at(-1);
  const gist = last && `${last.model} · thinking ${last.settings.thinking.level}`;
  const summary = element("summary", {}, icon("dial"), element("b", {}, "Why"), element("span", {}, gist));
  return element("details", { className: "why" }, summary, ...distinct.map(drawCall));
}

/** @param {Call} call */
function drawCall({ model, settings: { thinking, fast }, fields, notes }) {
  const fitted = thinking.requested === thinking.level ? "" : ` (${thinking.requested} was asked for)`;
  return element(
    "dl",
    { className: "facts" },
    ...entry("Model", model),
    ...entry("Thinking", `${capitalized(thinking.level)}${fitted}, ${thinkingSource(thinking)}`),
    ...entry("Fast mode", `${capitalized(fast.mode)}, from ${sourceName(fast.source)}`),
    ...(notes.length > 0 ? entry("Notes", ...notes.map((note) => element("p", {}, note))) : []),
    ...entry("Request fields", requestFields(fields)),
  );
}

/**
 * A term and its description.
 * @param {string} term
 * @param {import("../dom.js").Child[]} description
 */
export const entry = (term, ...description) => [element("dt", {}, term), element("dd", {}, ...description)];

/** @param {object} fields */
export const requestFields = (fields) =>
  Object.keys(fields).length === 0 ? "Nothing is added." : element("pre", {}, JSON.stringify(fields, null, 2));
