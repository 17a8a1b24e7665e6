// How the gateway's values read to people.

/** @import { Row, Settings } from "./protocol.js" */

/** @type {Record<string, string>} */
const SOURCES = {
  inline: "this message",
  session: "this session",
  agent: "the agent’s default",
  "agent-model": "the agent’s setting for this model",
  model: "the setting for this model",
  global: "the global default",
  provider: "the provider’s default",
  fallback: "the built-in default",
};

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} source */
export const sourceName = (source) => SOURCES[source] ?? source;

/** @param {Settings["thinking"]} thinking */
export const thinkingSource = ({ unset, source }) =>
  unset ? "nothing is sent, so the model decides" : `from ${sourceName(source)}`;

/**
 * A level as its provider labels it.
 * @param {Row} row
 * @param {string} id
 */
export const levelLabel = (row, id) => capitalized(row.thinkingLevels.find((offer) => offer.id === id)?.label ?? id);

/** @param {Row | undefined} row */
export const modelName = (row) => (row?.model ? `${row.modelProvider}/${row.model}` : undefined);

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
