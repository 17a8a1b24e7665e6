// The conversation. It follows a growing reply for as long as the reader stays at its end.

import { arrange, find, oncePerFrame } from "../dom.js";
import { Renderer } from "./renderer.js";
import { TurnView } from "./turn-view.js";

/** @import { Session } from "../state/session.js" */
/** @import { Turn } from "../state/turn.js" */

/** How near to the end counts as being there. */
const SLACK_PX = 32;

/** @param {import("../main.js").App} app */
export function mountTranscript({ gateway, sessions }) {
  const scroller = find("scroller");
  const toLatest = find("to-latest");
  const renderer = new Renderer(gateway);
  /** @type {WeakMap<Turn, TurnView>} */
  const views = new WeakMap();
  /** @type {WeakSet<Turn>} */
  const announced = new WeakSet();
  /** @type {Session | undefined} */
  let drawn;
  let isFollowing = true;
  let lastTop = 0;

  const draw = oncePerFrame(() => {
    const session = sessions.current;
    if (!session) return;
    if (session !== drawn) follow();
    drawn = session;
    find("earlier").hidden = !session.hasEarlier;
    const articles = session.turns.map((turn) => {
      const view = views.get(turn) ?? new TurnView(renderer, (text) => edit(session, text));
      views.set(turn, view);
      if (turn.runId !== undefined && !turn.isRunning) announce(turn);
      view.draw(turn);
      return view.article;
    });
    arrange(find("turns"), articles);
  });

  /**
   * A screen reader hears a reply once, when it is whole.
   * @param {Turn} turn
   */
  function announce(turn) {
    if (!announced.has(turn)) find("announcer").textContent = turn.answer || (turn.parts.at(-1)?.text ?? "");
    announced.add(turn);
  }

  /**
   * @param {Session} session
   * @param {string} text
   */
  function edit(session, text) {
    session.draft = session.draft ? `${session.draft}\n\n${text}` : text;
    find("message").focus();
  }

  function follow() {
    isFollowing = true;
    toLatest.hidden = true;
    scroller.scrollTop = sessions.current?.turns.length ? scroller.scrollHeight : 0;
  }

  scroller.addEventListener("scroll", () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    // A reply that outgrows the view moves its end away too, but only the reader scrolls up.
    if (scrollHeight - scrollTop - clientHeight < SLACK_PX) isFollowing = true;
    else if (scrollTop < lastTop) isFollowing = false;
    lastTop = scrollTop;
    toLatest.hidden = isFollowing || !sessions.current?.turns.length;
  });
  // What the reader opens has to stay where it is.
  scroller.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("summary")) isFollowing = false;
  });
  const observer = new ResizeObserver(() => isFollowing && follow());
  observer.observe(scroller);
  observer.observe(find("conversation"));

  toLatest.addEventListener("click", follow);
  find("earlier").addEventListener("click", () => void sessions.current?.loadEarlier());
  sessions.addEventListener("transcript", draw);
  sessions.onChange(({ isSending }) => isSending && follow());
}
