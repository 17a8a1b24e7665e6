// Shows one text as Markdown. While it grows, only its unsettled end is parsed and patched, one request at a time.

import { element } from "../dom.js";

/** @import { Tree } from "../protocol.js" */
/** @import { Renderer } from "./renderer.js" */

const COPIED_MS = 1500;

export class MarkdownView {
  node = element("div", { className: "markdown", dir: "auto", onclick: copyCode });

  #renderer;
  #wanted = { text: "", isGrowing: false };
  /** @type {{ text: string, isGrowing: boolean } | undefined} */
  #shown;
  /** The start of the text, whose blocks are drawn for good. */
  #settled = { text: "", blocks: 0 };
  #isBusy = false;

  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.#renderer = renderer;
  }

  /**
   * @param {string} text
   * @param {boolean} isGrowing
   */
  show(text, isGrowing) {
    if (text !== this.#wanted.text || isGrowing !== this.#wanted.isGrowing) this.#wanted = { text, isGrowing };
    if (!this.#isBusy && this.#shown !== this.#wanted) void this.#catchUp();
  }

  async #catchUp() {
    this.#isBusy = true;
    let wanted;
    do {
      wanted = this.#wanted;
      // A finished text is parsed whole, because its end may define links that its start uses.
      if (!wanted.isGrowing || !wanted.text.startsWith(this.#settled.text)) this.#settled = { text: "", blocks: 0 };
      const { text: start, blocks } = this.#settled;
      const rest = wanted.text.slice(start.length);
      const rendered = await this.#renderer.render(rest);
      const plain = { tag: "p", attributes: { class: "verbatim" }, children: [rest] };
      patch(this.node, blocks, rendered?.blocks.map(dress) ?? [plain]);
      // Plain text gets another try at the next draw.
      this.#shown = rendered && wanted;
      this.#settled = {
        text: wanted.text.slice(0, start.length + (rendered?.settledLength ?? 0)),
        blocks: blocks + (rendered?.settledBlocks ?? 0),
      };
    } while (wanted !== this.#wanted);
    this.#isBusy = false;
  }
}

/**
 * Adds what the page wants around links, tables and code.
 * @param {Tree} tree
 * @returns {Tree}
 */
function dress(tree) {
  if (typeof tree === "string") return tree;
  const { tag, attributes = {} } = tree;
  const children = tree.children.map(dress);
  if (tag === "a") {
    const apart = { target: "_blank", rel: "noopener noreferrer", title: attributes.href ?? "" };
    return { tag, attributes: { ...attributes, ...apart }, children };
  }
  // What scrolls sideways has to be reachable by keyboard.
  if (tag === "table") return { tag, attributes: { tabindex: "0" }, children };
  if (tag !== "pre") return { tag, attributes, children };
  const caption = [
    { tag: "span", children: [attributes["data-language"] || "text"] },
    { tag: "button", attributes: { class: "link" }, children: ["Copy"] },
  ];
  const code = { tag, attributes: { tabindex: "0" }, children };
  return { tag: "figure", children: [{ tag: "figcaption", children: caption }, code] };
}

/**
 * Makes the children of `parent`, from `start` on, match `trees`. Nodes are reused, so a selection or a scrolled
 * code block survives.
 * @param {Element} parent
 * @param {number} start
 * @param {Tree[]} trees
 */
function patch(parent, start, trees) {
  /** @type {ChildNode | null} */
  let old = parent.childNodes[start] ?? null;
  for (const tree of trees) {
    const node = typeof tree === "string" ? patchText(old, tree) : patchElement(old, tree);
    if (!old) parent.append(node);
    else if (old !== node) old.replaceWith(node);
    old = node.nextSibling;
  }
  while (old?.nextSibling) old.nextSibling.remove();
  old?.remove();
}

/**
 * @param {ChildNode | null} old
 * @param {string} text
 */
function patchText(old, text) {
  if (!(old instanceof Text && text.startsWith(old.data))) return new Text(text);
  if (text.length > old.length) old.appendData(text.slice(old.length));
  return old;
}

/**
 * @param {ChildNode | null} old
 * @param {Exclude<Tree, string>} tree
 */
function patchElement(old, { tag, attributes = {}, children }) {
  const node = old instanceof Element && old.localName === tag ? old : document.createElement(tag);
  for (const name of node.getAttributeNames()) if (!(name in attributes)) node.removeAttribute(name);
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patch(node, 0, children);
  return node;
}

/** @param {MouseEvent} event */
async function copyCode({ target }) {
  const code = target instanceof HTMLButtonElement && target.closest("figure")?.querySelector("pre");
  if (!code) return;
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    target.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP to another machine has no clipboard.
    getSelection()?.selectAllChildren(code);
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), COPIED_MS);
}
