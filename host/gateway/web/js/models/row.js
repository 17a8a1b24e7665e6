// One model's row of the grid. Its menu is drawn at once, and what each level sends when that is known.

import { element, fill } from "../dom.js";
import { reason } from "../words.js";

/** @import { Overview } from "../protocol.js" */
/** @import { Listed } from "../state/catalog.js" */

/** @typedef {{ path: string[], value: string }} Leaf */

/**
 * @param {Listed} model
 * @param {string[]} levels
 */
export function drawRow(model, levels) {
  const name = element("button", { title: model.reference }, model.id);
  const provider = element(
    "small",
    {},
    model.provider,
    model.available && element("span", { className: "tag" }, "Ready"),
  );
  const node = element("div", { className: "row", role: "row" }, element("div", { role: "rowheader" }, name, provider));
  /** @type {Map<string, HTMLElement>} */
  const boxes = new Map();
  for (const level of levels) {
    const isOffered = model.thinkingLevels.some(({ id }) => id === level);
    const box = element("div", { className: isOffered ? "offered" : "lacking" });
    if (isOffered) boxes.set(level, box);
    else box.append(element("span", { className: "unseen" }, "Not offered"));
    node.append(element("div", { role: "cell" }, box));
  }
  let isComplete = false;

  /** @param {Promise<Overview>} overview */
  function complete(overview) {
    if (isComplete) return;
    isComplete = true;
    overview.then(drawFields, (error) => fill(provider, reason(error)));
  }

  /** @param {Overview} overview */
  function drawFields(overview) {
    const previews = overview.levels.map((level) => ({ ...level, leaves: leavesOf(level.fields, []) }));
    const everyLeaf = previews.flatMap(({ leaves }) => leaves.map(spelled));
    const uses = (/** @type {Leaf} */ leaf) => everyLeaf.filter((other) => other === spelled(leaf)).length;
    for (const { id, label, leaves, notes } of previews) {
      const box = boxes.get(id);
      if (!box) continue;
      // A cell has room for two fields, so those that set its level apart come first.
      const telling = leaves.toSorted((a, b) => uses(a) - uses(b)).slice(0, 2);
      const lines = telling.map(({ path, value }) =>
        drawField(leaves.length > 1 ? path.slice(-1) : path.slice(-2), value),
      );
      const tags = [label !== id && `“${label}”`, id === model.thinkingDefault && "default"].filter(Boolean);
      const more = leaves.length > 2 && `+${leaves.length - 2} more`;
      const footer = [...tags, more].filter(Boolean).join(" · ");
      fill(
        box,
        ...(lines.length > 0 ? lines : [element("p", {}, "no fields")]),
        footer && element("small", {}, footer),
      );
      box.title = [...leaves.map(spelled), ...notes].join("\n");
      box.classList.toggle("default", id === model.thinkingDefault);
    }
  }
  return { node, complete };
}

/** @param {Leaf} leaf */
const spelled = ({ path, value }) => `${path.join(".")}: ${value}`;

/**
 * @param {string[]} path
 * @param {string} value
 */
const drawField = (path, value) => element("p", {}, element("span", {}, path.join(".")), " ", element("b", {}, value));

/**
 * @param {unknown} value
 * @param {string[]} path
 * @returns {Leaf[]}
 */
function leavesOf(value, path) {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  if (!isObject) return [{ path, value: typeof value === "string" ? value : JSON.stringify(value) }];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}
