// The message box, with what the user should know before sending.

import { find, write } from "../dom.js";
import { modelName } from "../words.js";

/** @import { Session } from "../state/session.js" */

/** @param {import("../main.js").App} app */
export function mountComposer({ gateway, sessions, catalog }) {
  const box = find("message", HTMLTextAreaElement);
  const send = find("send", HTMLButtonElement);
  const stop = find("stop", HTMLButtonElement);
  /** @type {Session | undefined} */
  let drawn;

  /** @param {Session} session */
  function draw(session) {
    const { row, draft, isSending, isWritable, isReplying } = session;
    if (box.value !== draft) box.value = draft;
    box.disabled = !gateway.mayWrite;
    box.readOnly = isSending;
    box.placeholder = gateway.mayWrite ? "Write a message" : "This token can read, but not write";
    send.disabled = !isWritable || isSending || draft.trim() === "";
    send.ariaBusy = String(isSending);
    stop.hidden = !isReplying;
    stop.disabled = !isWritable;
    // A directive can be sent while a reply streams.
    send.hidden = isReplying && draft === "";
    write(find("problem"), session.problem || session.loadProblem);

    const unavailable = catalog.find(modelName(row))?.unavailableReason;
    const notes = [row?.model && row.problem, unavailable, ...(row?.notes ?? [])];
    write(find("notes"), notes.filter(Boolean).join("\n"));

    // On a phone, focus would bring up the keyboard unasked.
    if (session !== drawn && matchMedia("(pointer: fine)").matches) box.focus();
    drawn = session;
  }

  box.addEventListener("input", () => sessions.current && (sessions.current.draft = box.value));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void sessions.current?.send();
  });
  send.addEventListener("click", () => {
    box.focus();
    void sessions.current?.send();
  });
  stop.addEventListener("click", () => {
    box.focus();
    void sessions.current?.stop();
  });
  sessions.onChange(draw);
  catalog.addEventListener("change", () => sessions.current && draw(sessions.current));
}
