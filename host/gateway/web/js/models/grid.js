// The Models page: models against levels. Only the rows in view exist, and only those are asked about.

import { arrange, element, fill, find, oncePerFrame, write } from "../dom.js";
import { capitalized, counted } from "../words.js";
import { mountDetails } from "./details.js";
import { drawRow } from "./row.js";

/** @import { Overview } from "../protocol.js" */
/** @import { Listed } from "../state/catalog.js" */

const ROW_PX = 64;
/** Rows beyond each edge, which the Tab key and a quick scroll reach before they are in view. */
const SPARE_ROWS = 5;
/** Rows that fly past are not worth a request. */
const REST_MS = 40;

/** @param {import("../main.js").App} app */
export function mountGrid(app) {
  const { gateway, catalog } = app;
  const grid = find("grid");
  const body = find("grid-rows");
  const search = find("grid-search", HTMLInputElement);
  const onlyReady = find("grid-ready", HTMLInputElement);
  const showDetails = mountDetails(app);
  /** @type {Listed[]} */
  let models = [];
  /** @type {Map<Listed, ReturnType<typeof drawRow>>} */
  let rows = new Map();
  /** @type {WeakMap<Listed, Promise<Overview>>} A new list has new objects, so nothing stale is found here. */
  const overviews = new WeakMap();
  let restTimer = 0;

  /** @param {Listed} model */
  function describe(model) {
    const params = { provider: model.provider, model: model.id };
    const overview = overviews.get(model) ?? gateway.request("models.describe", params);
    overviews.set(model, overview);
    return overview;
  }

  const draw = oncePerFrame(() => {
    if (grid.clientHeight === 0) return;
    const first = Math.max(0, Math.floor(grid.scrollTop / ROW_PX) - SPARE_ROWS);
    const inView = models.slice(first, first + Math.ceil(grid.clientHeight / ROW_PX) + 2 * SPARE_ROWS);
    const isFlying = !inView.some((model) => rows.has(model));
    rows = new Map(inView.map((model, index) => [model, rows.get(model) ?? newRow(model, first + index)]));
    arrange(
      body,
      [...rows.values()].map(({ node }) => node),
    );
    clearTimeout(restTimer);
    restTimer = setTimeout(() => rows.forEach((row, model) => row.complete(describe(model))), isFlying ? REST_MS : 0);
  });

  /**
   * @param {Listed} model
   * @param {number} index
   */
  function newRow(model, index) {
    const row = drawRow(model, catalog.levels);
    row.node.ariaRowIndex = String(index + 2);
    row.node.style.top = `${index * ROW_PX}px`;
    row.node.addEventListener("click", () => showDetails(model, describe(model)));
    if (overviews.has(model)) row.complete(describe(model));
    return row;
  }

  function filter() {
    models = catalog.search(search.value).filter(({ available }) => available || !onlyReady.checked);
    rows = new Map();
    body.style.height = `${models.length * ROW_PX}px`;
    grid.ariaRowCount = String(models.length + 1);
    const share = models.length === catalog.models.length ? "" : `${models.length.toLocaleString("en")} of `;
    write(find("grid-count"), catalog.problem || share + counted(catalog.models.length, "model"));
    draw();
  }

  catalog.addEventListener("change", () => {
    const headings = ["model", ...catalog.levels].map(capitalized);
    fill(find("grid-head"), ...headings.map((heading) => element("div", { role: "columnheader" }, heading)));
    grid.style.setProperty("--levels", String(catalog.levels.length));
    filter();
  });
  for (const input of [search, onlyReady]) {
    input.addEventListener("input", () => {
      grid.scrollTop = 0;
      filter();
    });
  }
  grid.style.setProperty("--row", `${ROW_PX}px`);
  grid.addEventListener("scroll", draw);
  new ResizeObserver(draw).observe(grid);
}
