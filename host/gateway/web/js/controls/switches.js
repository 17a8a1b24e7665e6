// The session's settings that have the same few values on every model: fast mode, and an admin's three.

import { find } from "../dom.js";
import { sourceName } from "../words.js";
import { segments } from "./segments.js";

/** @import { Overrides, Row, Settings } from "../protocol.js" */
/** @import { Sessions } from "../state/sessions.js" */

/**
 * @typedef {object} Switch
 * @property {string} title
 * @property {keyof Overrides} field
 * @property {string[]} values
 * @property {(settings: Settings) => string} read
 * @property {(row: Row) => boolean} [applies]
 * @property {(settings: Settings) => string} [source]
 */

/** @type {Switch} */
const FAST = {
  title: "Fast mode",
  field: "fastMode",
  values: ["off", "on", "auto"],
  read: ({ fast }) => fast.requested,
  applies: (row) => row.fastModeApplies ?? false,
  source: ({ fast }) => fast.source,
};

/** @type {Switch[]} */
const FOR_ADMINS = [
  {
    title: "Reasoning visibility",
    field: "reasoningLevel",
    values: ["off", "on", "stream"],
    read: (it) => it.reasoning,
  },
  { title: "Verbose", field: "verboseLevel", values: ["off", "on", "full"], read: (it) => it.verbose },
  { title: "Trace", field: "traceLevel", values: ["off", "on", "raw"], read: (it) => it.trace },
];

/** @param {import("../main.js").App} app */
export function mountSwitches({ gateway, sessions }) {
  const forAdmins = find("admin-controls");
  find("fast").append(switchFor(FAST, sessions));
  forAdmins.append(...FOR_ADMINS.map((setting) => switchFor(setting, sessions)));
  gateway.on("status", () => (forAdmins.hidden = !gateway.isAdmin));
}

/**
 * @param {Switch} setting
 * @param {Sessions} sessions
 */
function switchFor({ title, field, values, read, applies = () => true, source }, sessions) {
  const pick = (/** @type {string | null} */ value) => sessions.current?.pick(field, value);
  const { group, show } = segments(title, values, pick, () => pick(null));
  sessions.onChange((session) => {
    const { row, acceptsPicks } = session;
    const pending = session.pending(field);
    const isInherited = pending === null || (pending === undefined && row?.[field] === undefined);
    const settings = isInherited ? row?.inherited : row?.effective;
    const isMoot = row !== undefined && !applies(row);
    show({
      value: pending ?? (settings && read(settings)),
      isInherited,
      isDisabled: !acceptsPicks || isMoot,
      // A choice that has no effect here would have one on the next model, so it can still be cleared.
      reset: isInherited ? undefined : acceptsPicks ? "enabled" : "disabled",
      hint: !settings ? "" : isMoot ? "No effect" : isInherited ? "Inherited" : "Saved",
    });
    group.hidden = !settings && isInherited;
    group.title = settings && source && isInherited && !isMoot ? `Inherited from ${sourceName(source(settings))}` : "";
  });
  return group;
}
