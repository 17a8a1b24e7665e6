// Everything about one model: each level's whole request fields and notes, and where each fact is from.

import { entry, requestFields } from "../chat/why.js";
import { dismissible, element, fill, find, write } from "../dom.js";
import { sessionLink } from "../state/address.js";
import { capitalized, reason } from "../words.js";

/** @import { Overview } from "../protocol.js" */
/** @import { Listed } from "../state/catalog.js" */

/** @param {import("../main.js").App} app */
export function mountDetails({ sessions }) {
  const dialog = dismissible(find("model-details", HTMLDialogElement));
  const use = find("use-model", HTMLButtonElement);
  /** @type {Listed | undefined} */
  let shown;

  sessions.onChange(({ acceptsPicks }) => (use.disabled = !acceptsPicks));
  use.addEventListener("click", () => {
    if (!shown || !sessions.current) return;
    dialog.close();
    sessions.current.pick("model", shown.reference);
    location.hash = sessionLink(sessions.current.key);
  });

  /**
   * @param {Listed} model
   * @param {Promise<Overview>} overview
   */
  return async function show(model, overview) {
    shown = model;
    const failed = (/** @type {unknown} */ error) => [element("p", { className: "problem" }, reason(error))];
    const content = await overview.then((known) => drawOverview(model, known), failed);
    if (shown !== model) return;
    write(find("details-title"), model.reference);
    fill(find("details"), ...content);
    dialog.showModal();
    find("details").scrollTop = 0;
  };
}

/**
 * @param {Listed} model
 * @param {Overview} overview
 */
function drawOverview(model, { api, agentRuntime, fastModeApplies, levels, facts }) {
  const list = (/** @type {HTMLElement[][]} */ entries) => element("dl", { className: "facts" }, ...entries.flat());
  const levelEntries = levels.map(({ id, label, fields, notes }) => {
    const term = `${capitalized(label)}${id === model.thinkingDefault ? " (default)" : ""}`;
    return entry(term, requestFields(fields), ...notes.map((note) => element("p", { className: "hint" }, note)));
  });
  const factEntries = facts.map(({ name, value, source }) =>
    entry(name, element("code", {}, JSON.stringify(value)), element("span", { className: "hint" }, ` ${source}`)),
  );
  return [
    list([
      entry("Status", model.available ? "Ready to chat" : (model.unavailableReason ?? "Not set up")),
      entry("API", `${api ?? "Unknown"}, on the ${agentRuntime} runtime`),
      entry("Fast mode", fastModeApplies ? "Available" : "No effect"),
    ]),
    element("h3", {}, "What each level sends"),
    list(levelEntries),
    facts.length > 0 && element("h3", {}, "Facts and their sources"),
    facts.length > 0 && list(factEntries),
  ];
}
