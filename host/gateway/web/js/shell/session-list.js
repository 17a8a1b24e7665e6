// The sidebar's sessions, the latest first.

import { arrange, element, fill, find, write } from "../dom.js";
import { place, sessionLink } from "../state/address.js";
import { levelLabel, reason } from "../words.js";

/** @import { Row } from "../protocol.js" */

const PAGE_LENGTH = 50;
/** The most that the gateway lists at once. */
const LONGEST_LIST = 1000;
/** A busy gateway changes sessions far more often than anyone can read. */
const PAUSE_MS = 150;

/** @param {import("../main.js").App} app */
export function mountSessionList({ gateway, sessions }) {
  const search = find("session-search", HTMLInputElement);
  const more = find("more-sessions");
  /** @type {Row[]} */
  let rows = [];
  /** @type {Map<string, HTMLLIElement>} */
  let items = new Map();
  let limit = PAGE_LENGTH;
  let [isStale, isFetching] = [false, false];

  function draw() {
    const open = sessions.current?.row;
    // A new session is not stored until something is chosen or said in it.
    const isUnlisted = open && !search.value && !rows.some(({ key }) => key === open.key);
    const currentKey = place().isModels ? undefined : sessions.current?.key;
    const shown = isUnlisted ? [open, ...rows] : rows;
    items = new Map(shown.map((row) => [row.key, drawItem(items.get(row.key), row, row.key === currentKey)]));
    arrange(find("session-list"), [...items.values()]);
  }

  async function refresh() {
    isStale = true;
    if (isFetching) return;
    isFetching = true;
    while (isStale && gateway.isOnline) {
      isStale = false;
      try {
        const page = await gateway.request("sessions.list", { limit, search: search.value.trim() || undefined });
        rows = page.sessions;
        more.hidden = !page.hasMore || limit >= LONGEST_LIST;
        write(find("session-note"), rows.length === 0 && search.value ? "No session has that name." : "");
        draw();
      } catch (error) {
        write(find("session-note"), `The sessions could not be listed: ${reason(error)}`);
      }
      await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    }
    isFetching = false;
  }

  gateway.on("status", refresh);
  gateway.on("sessions.changed", refresh);
  search.addEventListener("input", refresh);
  more.addEventListener("click", () => {
    limit += PAGE_LENGTH;
    void refresh();
  });
  addEventListener("hashchange", draw);
  /** @type {Row | undefined} */
  let drawnRow;
  sessions.onChange(({ row }) => {
    if (row !== drawnRow) draw();
    drawnRow = row;
  });
}

/**
 * @param {HTMLLIElement | undefined} drawn
 * @param {Row} row
 * @param {boolean} isCurrent
 */
function drawItem(drawn, row, isCurrent) {
  const item = drawn ?? element("li", {}, element("a", { href: sessionLink(row.key), title: row.key }));
  const link = /** @type {HTMLAnchorElement} */ (item.firstElementChild);
  const level = row.effective && levelLabel(row, row.effective.thinking.level);
  const detail = [row.model ?? "No model", level].filter(Boolean).join(" · ");
  link.ariaCurrent = isCurrent ? "page" : null;
  if (link.textContent !== row.key + detail) fill(link, element("span", {}, row.key), element("small", {}, detail));
  return item;
}
