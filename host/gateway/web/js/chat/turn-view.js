// Draws one turn, changing only what differs from the last time.

import { arrange, element, icon, write } from "../dom.js";
import { MarkdownView } from "./markdown-view.js";
import { whyPanel } from "./why.js";

/** @import { Part, Turn } from "../state/turn.js" */
/** @import { Renderer } from "./renderer.js" */

/** @typedef {{ kind: Part["kind"], node: HTMLElement, show: (text: string, isGrowing: boolean) => void }} PartView */

export class TurnView {
  article = element("article", { className: "turn" });

  #renderer;
  #asked = element("p", { className: "asked", dir: "auto" });
  #you = element("h2", { className: "unseen" }, "You");
  #reply = element("h2", { className: "unseen" }, "Reply");
  #working = element("p", { className: "working", role: "img", ariaLabel: "Working" }, element("i"));
  #retry = element("button", { className: "link" }, icon("undo"), "Edit and send again");
  /** @type {PartView[]} */
  #parts = [];
  /** @type {{ calls: number, node: HTMLElement } | undefined} */
  #why;

  /**
   * @param {Renderer} renderer
   * @param {(text: string) => void} edit Puts a message back in the composer.
   */
  constructor(renderer, edit) {
    this.#renderer = renderer;
    this.#retry.addEventListener("click", () => edit(this.#asked.textContent ?? ""));
  }

  /** @param {Turn} turn */
  draw({ asked, parts, calls, isRunning }) {
    this.article.ariaBusy = String(isRunning);
    write(this.#asked, asked);

    const unused = [...this.#parts];
    this.#parts = parts.map(({ kind, text }) => {
      const at = unused.findIndex((view) => view.kind === kind);
      const view = (at < 0 ? undefined : unused.splice(at, 1)[0]) ?? this.#viewFor(kind);
      view.show(text, isRunning);
      return view;
    });
    if (calls.length > (this.#why?.calls ?? 0)) this.#why = { calls: calls.length, node: whyPanel(calls) };

    const children = [
      ...(asked ? [this.#you, this.#asked] : []),
      this.#reply,
      ...this.#parts.map(({ node }) => node),
      asked !== "" && parts.at(-1)?.kind === "error" && this.#retry,
      isRunning ? this.#working : this.#why?.node,
    ];
    arrange(
      this.article,
      children.flatMap((child) => child || []),
    );
  }

  /**
   * @param {Part["kind"]} kind
   * @returns {PartView}
   */
  #viewFor(kind) {
    if (kind !== "answer" && kind !== "reasoning") {
      const node = element("p", { className: `line ${kind}` });
      return { kind, node, show: (text) => write(node, text) };
    }
    const markdown = new MarkdownView(this.#renderer);
    const summary = element("summary", {}, "Reasoning");
    const node =
      kind === "answer"
        ? element("div", { className: kind }, markdown.node)
        : element("details", { className: kind, open: true }, summary, markdown.node);
    return { kind, node, show: (text, isGrowing) => markdown.show(text, isGrowing) };
  }
}
