// Turns a stored transcript into turns, and squares it with those that the page watched.

import { Turn, textOf } from "./turn.js";

/** @import { Block, Message, Row } from "../protocol.js" */
/** @import { Part } from "./turn.js" */

/**
 * The transcript decides what was said. The page adds what no transcript holds: the replies to directives, the
 * requests behind each answer, and the run that is under way.
 * @param {Turn[]} known
 * @param {Message[]} messages
 * @param {Row} row
 */
export function mergeHistory(known, messages, row) {
  const turns = turnsOf(messages, row);
  let next = 0;
  for (const turn of known) {
    const at = turns.findIndex((stored, index) => index >= next && isSame(turn, stored));
    const stored = turns[at];
    const hasEndedUnseen = turn.isRunning && turn.hasGaps && turn.runId !== row.activeRunId;
    if (hasEndedUnseen) {
      turn.isRunning = false;
      turn.parts.push({ kind: "error", text: "The connection was lost before the reply ended." });
    }
    if (stored) {
      turn.asked ||= stored.asked;
      turn.askedAt = stored.askedAt;
      if (!turn.isRunning && stored.parts.length > 0) turn.parts = stored.parts;
      turns[at] = turn;
      next = at + 1;
    } else if (turn.askedAt === undefined && turn.runId !== undefined) {
      turns.splice(next++, 0, turn);
    }
  }
  return turns;
}

/**
 * @param {Turn} known
 * @param {Turn} stored
 */
function isSame(known, stored) {
  if (known.runId !== undefined && known.runId === stored.runId) return true;
  if (known.askedAt !== undefined) return known.askedAt === stored.askedAt;
  if (known.runId === undefined) return false;
  // A message is stored without its directives.
  const isSameQuestion = stored.asked !== "" && known.asked.includes(stored.asked.trim());
  return known.mayBeStored && (isSameQuestion || (known.answer !== "" && known.answer === stored.answer));
}

/**
 * @param {Message[]} messages
 * @param {Row} row
 */
function turnsOf(messages, row) {
  const showsTools = (row.effective?.verbose ?? "off") !== "off";
  /** @type {Turn[]} */
  const turns = [];
  for (const message of messages) {
    let turn = turns.at(-1);
    if (!turn || message.role === "user") turns.push((turn = new Turn()));
    if (message.role === "user") {
      Object.assign(turn, { asked: textOf(message), askedAt: message.timestamp });
    } else {
      if (message.isError) turn.parts.push({ kind: "failed-tool", text: `${message.toolName} failed` });
      const parts = message.content.map((block) => partOf(block, message));
      turn.parts.push(...parts.filter(({ kind }) => showsTools || kind !== "tool"));
    }
  }
  if (row.activeRunId !== undefined) {
    // A run stores its question as it starts, and its reply as it ends.
    const question = turns.at(-1)?.parts.length === 0 ? turns.pop() : undefined;
    turns.push(Object.assign(question ?? new Turn(), { runId: row.activeRunId, isRunning: true, hasGaps: true }));
  }
  return turns;
}

/**
 * @param {Block} block
 * @param {Message} message
 * @returns {Part}
 */
function partOf(block, { role, notice }) {
  if (block.type === "thinking") return { kind: "reasoning", text: block.thinking };
  if (block.type === "toolCall") return { kind: "tool", text: `Used ${block.name}` };
  if (role === "toolResult") return { kind: "trace", text: block.text };
  return { kind: notice ? "notice" : "answer", text: block.text };
}
